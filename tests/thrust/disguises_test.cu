// Overlaps and faults that no comparison of iterators would find, each beside its legal twin.
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/system/cuda/memory_resource.h>
#include <thrust/universal_vector.h>

#include <list>

#include "support.h"

namespace {

Ints counted(int count) {
  Ints values(count);
  thrust::sequence(values.begin(), values.end());
  return values;
}

struct Stride {
  int start, step;
  __host__ __device__ int operator()(int i) const { return start + i * step; }
};

auto strided(Ints& values, int start, int step) {
  const auto indices = thrust::make_transform_iterator(thrust::make_counting_iterator(0), Stride{start, step});
  return thrust::make_permutation_iterator(values.begin(), indices);
}

struct Lookup {
  const int* table;
  __host__ __device__ int operator()(int i) const { return table[i]; }
};

struct ByLookup {
  const int* table;
  __host__ __device__ bool operator()(int a, int b) const { return table[a] < table[b]; }
};

TEST(Disguises, KeysReadThroughTheValues) {
  Ints weights = on_device<int>({2, 0, 1, 3, 4});
  Ints index = counted(5);
  const auto keys = thrust::make_permutation_iterator(weights.begin(), index.begin());
  const std::string report = errors_of("race", [&] { thrust::sort_by_key(keys, keys + 5, index.begin()); });
  EXPECT_TRUE(says(report, "thrust::sort_by_key requires that the keys range and the values range do not overlap"));
  EXPECT_TRUE(says(report, "sort the indices with a comparator"));
  EXPECT_TRUE(says(report, "disguises_test.cu"));
}

TEST(Disguises, ComparatorReadsWhatIsSorted) {
  Ints weights = on_device<int>({2, 0, 1, 3, 4});
  Ints index = counted(5);
  WARPSAN_EXPECT_CLEAN(thrust::sort(index.begin(), index.end(), ByLookup{raw(weights)}));
  EXPECT_EQ(on_host(index), (std::vector<int>{1, 2, 0, 3, 4}));
  const auto sort_both = [&] {
    thrust::sort_by_key(index.begin(), index.end(), weights.begin(), ByLookup{raw(weights)});
  };
  EXPECT_TRUE(says(errors_of("race", sort_both), "the comparator"));
}

TEST(Disguises, InterleavedViewsShareNoElement) {
  Ints values = counted(200);
  WARPSAN_EXPECT_CLEAN(thrust::reverse_copy(strided(values, 0, 2), strided(values, 0, 2) + 100, strided(values, 1, 2)));
  EXPECT_EQ(values[1], 198);
  WARPSAN_EXPECT_FINDING("race", thrust::copy_n(strided(values, 0, 2), 60, strided(values, 1, 3)));
}

TEST(Disguises, RangeReversedOntoItself) {
  Ints values = counted(2);
  WARPSAN_EXPECT_FINDING("race", thrust::copy(values.rbegin(), values.rend(), values.begin()));
}

TEST(Disguises, ZippedInputMayBeTheOutputOnlyInPlace) {
  Ints a = counted(9), b = counted(9);
  const auto add = [] __device__(thrust::tuple<int, int> pair) { return thrust::get<0>(pair) + thrust::get<1>(pair); };
  const auto zipped = thrust::make_zip_iterator(thrust::make_tuple(a.begin(), b.begin()));
  WARPSAN_EXPECT_CLEAN(thrust::transform(zipped, zipped + 9, a.begin(), add));
  EXPECT_EQ(a[8], 16);
  WARPSAN_EXPECT_FINDING("race", thrust::transform(zipped, zipped + 8, b.begin() + 1, add));
}

TEST(Disguises, AnArgumentCountsAsReadEvenIfIgnored) {
  Ints values = counted(9);
  const auto one = [] __device__(const int&) { return 1; };
  WARPSAN_EXPECT_FINDING("race", thrust::transform(values.begin(), values.end() - 1, values.begin() + 1, one));
}

TEST(Disguises, FunctorReadsAnotherPositionsOutput) {
  Ints values = counted(9);
  const thrust::counting_iterator<int> zero(0);
  WARPSAN_EXPECT_CLEAN(thrust::transform(zero, zero + 8, values.begin(), Lookup{raw(values)}));
  WARPSAN_EXPECT_FINDING("race", thrust::transform(zero + 1, zero + 9, values.begin(), Lookup{raw(values)}));
}

TEST(Disguises, FunctorsRaceWithEachOther) {
  Ints bins(2), values = counted(9);
  int* const total = raw(bins);
  WARPSAN_EXPECT_FINDING("race",
                         thrust::for_each(values.begin(), values.end(), [=] __device__(int x) { *total += x; }));
  const auto same_bin = strided(bins, 1, 0);
  WARPSAN_EXPECT_CLEAN(thrust::for_each(same_bin, same_bin + 9, [] __device__(int& bin) { atomicAdd(&bin, 1); }));
  EXPECT_EQ(bins[1], 9);
  WARPSAN_EXPECT_FINDING("race", thrust::fill(same_bin, same_bin + 2, 0));
}

TEST(Disguises, ScatterJudgesSelectedIndicesOnly) {
  Ints values(3, 7), map = on_device<int>({1, 1, 900}), stencil = on_device<int>({0, 1, 0}), out(2);
  WARPSAN_EXPECT_CLEAN(thrust::scatter_if(values.begin(), values.end(), map.begin(), stencil.begin(), out.begin()));
  const auto repeat = [&] { thrust::scatter(values.begin(), values.end() - 1, map.begin(), out.begin()); };
  EXPECT_TRUE(says(errors_of("race", repeat), "no index occurs twice"));
  WARPSAN_EXPECT_FINDING("out-of-bounds",
                         thrust::scatter(values.begin() + 1, values.end(), map.begin() + 1, out.begin()));
}

TEST(Disguises, RemovingEverythingStillWritesTheRange) {
  Ints values(4, 1);
  const auto always = [] __device__(int) { return true; };
  WARPSAN_EXPECT_FINDING("race", thrust::remove_if(values.begin(), values.end(), values.begin(), always));
}

TEST(VectorSizes, RangesStopAtTheSizeNotTheCapacity) {
  Ints values = counted(4), out;
  const std::vector<int> from_host(4);
  out.reserve(8);
  const auto ignore = [] __device__(int&) {};
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::fill_n(out.begin(), 1, 0));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), out.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(from_host.begin(), from_host.end(), out.begin()));
  out.resize(5);
  WARPSAN_EXPECT_CLEAN(thrust::for_each_n(out.begin(), 5, ignore));
  out.pop_back();
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::for_each_n(out.begin(), 5, ignore));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::reduce(thrust::device, raw(out), raw(out) + 5));
  out.swap(values);
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::count(values.begin(), values.begin() + 5, 0));
  // A functor's own accesses, like a kernel's, may use the capacity.
  int* const spare = raw(values) + 4;
  WARPSAN_EXPECT_CLEAN(thrust::for_each_n(values.begin(), 1, [=] __device__(int) { *spare = 1; }));
}

TEST(VectorSizes, FollowEveryMember) {
  std::vector<int> expected{1, 2, 3};
  Ints values(expected.begin(), expected.end());
  values.reserve(40);
  const auto both = [&](auto change) {
    change(expected);
    WARPSAN_EXPECT_CLEAN(change(values); EXPECT_EQ(on_host(values), expected));
    ASSERT_LT(values.size(), values.capacity());
    WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::fill_n(values.end(), 1, 0));
  };
  const std::list<int> more{7, 8, 9, 10};
  both([](auto& v) { v.push_back(4); });
  both([](auto& v) { v.insert(v.begin() + 1, 5); });
  both([](auto& v) { v.insert(v.begin(), 2, 6); });
  both([&](auto& v) { v.insert(v.begin() + 2, more.begin(), more.end()); });
  both([](auto& v) { v.erase(v.begin()); });
  both([](auto& v) { v.erase(v.begin() + 1, v.begin() + 3); });
  both([](auto& v) { v.resize(20, 3); });
  both([](auto& v) { v.assign(6, 1); });
  both([](auto& v) { v = std::vector<int>{4, 5}; });
  both([](auto& v) { v.resize(41), v.pop_back(); });
  both([](auto& v) { v = std::decay_t<decltype(v)>(std::move(v)); });
  both([](auto& v) { v.clear(); });
}

TEST(VectorSizes, VectorsFromOnePoolDoNotLimitEachOther) {
  using Pool =
      thrust::mr::disjoint_unsynchronized_pool_resource<thrust::cuda::memory_resource, thrust::mr::new_delete_resource>;
  using Pooled = thrust::device_vector<int, thrust::mr::allocator<int, Pool>>;
  Pool pool;
  std::vector<Pooled> vectors;
  vectors.reserve(40);
  WARPSAN_EXPECT_CLEAN(for (int k = 0; k < 40; ++k) {
    Pooled& made = vectors.emplace_back(8, 1, &pool);
    EXPECT_EQ(thrust::reduce(made.begin(), made.end()), 8);
    made.resize(k % 8);
    if (k % 3 == 0) vectors.pop_back();
  });
}

TEST(Pointers, StaleAndWrongSide) {
  Ints values = counted(4);
  int* const stale = raw(values);
  values.resize(1000);
  WARPSAN_EXPECT_FINDING("use-after-free", thrust::reduce(thrust::device, stale, stale + 4));
  std::vector<int> pageable(4);
  WARPSAN_EXPECT_FINDING("invalid-pointer", thrust::copy_n(thrust::device, pageable.data(), 4, raw(values)));
  thrust::universal_vector<int> managed(4, 2);
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(thrust::reduce(thrust::host, raw(managed), raw(managed) + 4), 8));
}

TEST(UnwrittenValues, AreReportedOnlyWhenUsed) {
  int* partly = nullptr;
  ASSERT_EQ(cudaMalloc(&partly, 16 * sizeof(int)), cudaSuccess);
  Ints out(4), stencil = on_device<int>({0, 0, 0, 1});
  const auto set = [] __device__(int flag) { return flag != 0; };
  thrust::fill_n(thrust::device, partly, 3, 1);
  WARPSAN_EXPECT_CLEAN(thrust::exclusive_scan(thrust::device, partly, partly + 4, out.begin()));
  WARPSAN_EXPECT_CLEAN(thrust::copy_n(thrust::device, partly, 4, partly + 8));
  WARPSAN_EXPECT_FINDING("uninitialized-read", thrust::reduce(thrust::device, partly + 8, partly + 12));
  WARPSAN_EXPECT_FINDING("uninitialized-read", thrust::inclusive_scan(thrust::device, partly, partly + 4, out.begin()));
  WARPSAN_EXPECT_CLEAN(thrust::remove_if(thrust::device, partly, partly + 4, stencil.begin(), set));
  EXPECT_EQ(cudaFree(partly), cudaSuccess);
}

}  // namespace
