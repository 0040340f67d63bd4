// Overlaps and faults that no comparison of iterators would find, each beside its legal twin.
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/mr/allocator.h>
#include <thrust/universal_vector.h>

#include "support.h"

namespace {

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

TEST(Disguises, OnlyAFunctorThatTakesAValueGetsACopy) {
  Ints values = counted(3), out(3);
  const auto apply = [&](auto function) { thrust::transform(values.begin(), values.end(), out.begin(), function); };
  WARPSAN_EXPECT_CLEAN(apply([first = raw(values)] __device__(const int& x) { return static_cast<int>(&x - first); }));
  EXPECT_EQ(on_host(out), (std::vector<int>{0, 1, 2}));
  WARPSAN_EXPECT_CLEAN(apply([] __device__(auto& x) { return ++x; }));
  const auto increment = [] __device__(int x) { return ++x; };
  WARPSAN_EXPECT_CLEAN(apply(increment));
  EXPECT_EQ(on_host(values), (std::vector<int>{1, 2, 3}));

  // The copy counts as a read of the input even if the functor ignores it.
  const auto ignore = [] __device__(int) { return 0; };
  WARPSAN_EXPECT_FINDING("race", thrust::transform(values.begin(), values.end() - 1, values.begin() + 1, ignore));
  int* unwritten = nullptr;
  cudaMalloc(&unwritten, sizeof(int));
  WARPSAN_EXPECT_CLEAN(thrust::transform(thrust::device, unwritten, unwritten + 1, out.begin(), ignore));
  WARPSAN_EXPECT_FINDING("uninitialized-read",
                         thrust::transform(thrust::device, unwritten, unwritten + 1, out.begin(), increment));
  cudaFree(unwritten);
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
