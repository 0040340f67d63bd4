// A range must stay within its vector's size(), wherever the vector's storage lies.
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/system/cuda/memory_resource.h>

#include <list>

#include "support.h"

namespace {

using Pool =
    thrust::mr::disjoint_unsynchronized_pool_resource<thrust::cuda::memory_resource, thrust::mr::new_delete_resource>;
using Pooled = thrust::device_vector<int, thrust::mr::allocator<int, Pool>>;

// Hands out the storage of another vector, from its start.
template <class T>
struct Within : thrust::device_allocator<T> {
  template <class U>
  struct rebind {
    using other = Within<U>;
  };
  explicit Within(thrust::device_ptr<T> start) : start(start) {}
  thrust::device_ptr<T> allocate(std::size_t) { return start; }
  void deallocate(thrust::device_ptr<T>, std::size_t) {}

  thrust::device_ptr<T> start;
};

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

TEST(VectorSizes, RangesStopAtTheEndOfAPooledVector) {
  Pool pool;
  Pooled before(64, 1, &pool), values(64, 2, &pool), after(64, 3, &pool);
  Ints longer(65), out(1);
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(thrust::reduce(values.begin(), values.end()), 128));
  WARPSAN_EXPECT_CLEAN(thrust::copy(before.begin(), before.end(), values.begin()));
  const auto fill = [&] { thrust::fill_n(values.begin() + 60, 5, 0); };
  const std::string report = errors_of("out-of-bounds", fill);
  EXPECT_TRUE(says(report, "the output range passes a vector's size() in thrust::fill_n"));
  EXPECT_TRUE(says(report, "reaches offset 4 from its iterator, but the vector has only 4 elements"));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(longer.begin(), longer.end(), values.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy_n(values.begin(), 65, longer.begin()));

  const auto both = thrust::make_zip_iterator(thrust::make_tuple(longer.begin(), values.begin()));
  WARPSAN_EXPECT_CLEAN(thrust::fill_n(both, 64, thrust::make_tuple(1, 2)));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::fill_n(both, 65, thrust::make_tuple(1, 2)));

  const Ints back(1, -3);
  WARPSAN_EXPECT_CLEAN(thrust::gather(back.begin(), back.end(), values.begin() + 3, out.begin()));
  const auto too_far_back = [&] { thrust::scatter(out.begin(), out.end(), back.begin(), values.begin() + 2); };
  EXPECT_TRUE(says(errors_of("out-of-bounds", too_far_back), "starts before its vector"));
}

TEST(VectorSizes, AVectorMayBeThePoolOfAnother) {
  Ints whole(100, 1);
  thrust::device_vector<int, Within<int>> part(10, 2, Within<int>(whole.data()));
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(thrust::reduce(whole.begin(), whole.end()), 110));
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(thrust::reduce(part.begin(), part.end()), 20));
}

TEST(VectorSizes, CopiesStopAtTheSizeOfAHostVector) {
  Ints values = counted(8);
  thrust::host_vector<int> fewer(7, -1), reserved;
  thrust::host_vector<double> converted(7, -1);
  reserved.reserve(8);
  WARPSAN_EXPECT_CLEAN(thrust::copy_n(values.begin(), 7, fewer.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), fewer.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), reserved.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), converted.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy_n(values.begin(), 1, fewer.end()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy_n(fewer.begin(), 8, values.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy_n(converted.begin(), 8, values.begin()));
  EXPECT_EQ(converted.back(), 6);

  fewer.push_back(7);
  reserved = std::move(fewer);
  WARPSAN_EXPECT_CLEAN(thrust::copy(values.begin(), values.end(), reserved.begin()));
  reserved.pop_back();
  reserved.data()[7] = -1;
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), reserved.begin()));
  EXPECT_EQ(reserved.data()[7], -1) << "the host's memory is left alone";
}

TEST(VectorSizes, CopiesBetweenTheSidesNeedAnOutputThatIsNotEmpty) {
  const Ints values = counted(3);
  const std::vector<int> from_host(3);
  Ints none;
  thrust::host_vector<int> same;
  thrust::host_vector<double> converted;
  std::vector<int> standard;
  WARPSAN_EXPECT_CLEAN(thrust::copy(none.begin(), none.end(), same.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), same.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), converted.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(values.begin(), values.end(), standard.begin()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy(from_host.begin(), from_host.end(), none.begin()));
}

TEST(VectorSizes, MembersStopAtTheSizeOfAnotherVector) {
  Ints values = counted(8), other;
  const thrust::host_vector<int> few(4);
  values.resize(4);
  WARPSAN_EXPECT_CLEAN(other.assign(values.begin(), values.end()));
  WARPSAN_EXPECT_FINDING("out-of-bounds", other.assign(values.begin(), values.begin() + 5));
  WARPSAN_EXPECT_FINDING("out-of-bounds", other.insert(other.end(), few.begin(), few.begin() + 5));
  WARPSAN_EXPECT_FINDING("out-of-bounds", (void)thrust::host_vector<int>(values.begin(), values.begin() + 5));
}

}  // namespace
