// Calls on the host system, which Thrust's own code runs. algorithms_test.cu has each algorithm's overlap rules there.
#include <cstdlib>
#include <iterator>
#include <list>
#include <mutex>

#include "support.h"

namespace {

using HostInts = thrust::host_vector<int>;

HostInts on_the_host(const std::vector<int>& values) { return HostInts(values); }

std::vector<int> plain(const HostInts& values) { return {values.begin(), values.end()}; }

TEST(HostCalls, SeeThroughAnIterator) {
  HostInts weights = on_the_host({3, 1, 2, 0});
  thrust::host_vector<int> index(4), other(4);
  thrust::sequence(index.begin(), index.end());
  const auto keys = thrust::make_permutation_iterator(weights.begin(), index.begin());
  WARPSAN_EXPECT_CLEAN(thrust::sort_by_key(keys, keys + 4, other.begin()));
  const std::string report = errors_of("race", [&] { thrust::sort_by_key(keys, keys + 4, index.begin()); });
  EXPECT_TRUE(says(report, "the keys range reads memory that the values range writes"));
  EXPECT_TRUE(says(report, "element 0 of vector 'index'"));
}

TEST(HostCalls, AllowTheSamePositionThroughAZip) {
  int a[] = {1, 2, 3, 4}, b[] = {10, 20, 30};
  const auto both = thrust::make_zip_iterator(thrust::make_tuple(a + 0, b + 0));
  const auto sum = [](thrust::tuple<int, int> pair) { return thrust::get<0>(pair) + thrust::get<1>(pair); };
  WARPSAN_EXPECT_CLEAN(thrust::transform(thrust::host, both, both + 3, a, sum));
  EXPECT_EQ(a[2], 33);
  WARPSAN_EXPECT_FINDING("race", thrust::transform(thrust::host, both, both + 3, a + 1, sum));
  WARPSAN_EXPECT_CLEAN(thrust::transform(thrust::seq, both, both + 3, a + 1, sum));
}

TEST(HostCalls, WatchAFunctorsOwnAccesses) {
  HostInts values = on_the_host({1, 2, 3, 4}), order = on_the_host({3, 2, 1, 0});
  const thrust::counting_iterator<int> zero(0);
  WARPSAN_EXPECT_CLEAN(thrust::for_each_n(thrust::host, zero, 4, [&](int i) { values[i] += order[i]; }));
  WARPSAN_EXPECT_FINDING("race", thrust::for_each_n(thrust::host, zero, 3, [&](int i) { values[i] = values[i + 1]; }));
  int sum = 0;
  WARPSAN_EXPECT_FINDING("race", thrust::for_each(values.begin(), values.end(), [&](int x) { sum += x; }));

  WARPSAN_EXPECT_CLEAN(thrust::sort(order.begin(), order.end(), [&](const int& x, const int& y) { return values[x] + x < values[y] + y; }));
  const std::string report = errors_of("race", [&] {
    thrust::sort_by_key(order.begin(), order.end(), values.begin(), [&](int x, int y) { return values[x] < values[y]; });
  });
  EXPECT_TRUE(says(report, "the comparator reads memory that the values range writes"));
}

TEST(HostCalls, LetFunctorsLockAllocateAndDraw) {
  HostInts values(100, 1);
  std::mutex mutex;
  int sum = 0;
  WARPSAN_EXPECT_CLEAN(thrust::for_each(values.begin(), values.end(), [&](int x) {
    const std::lock_guard<std::mutex> lock(mutex);
    sum += x;
  }));
  EXPECT_EQ(sum, 100);
  WARPSAN_EXPECT_CLEAN(thrust::transform(values.begin(), values.end(), values.begin(), [](int x) {
    std::vector<int> own(2);
    own[1] = x;
    return own[1];
  }));
  thrust::default_random_engine engine;
  WARPSAN_EXPECT_CLEAN(thrust::transform(values.begin(), values.end(), values.begin(), [&](int x) { return x + engine() % 2; }));
  WARPSAN_EXPECT_CLEAN(thrust::generate(values.begin(), values.end(), [&] { return sum++; }));
}

struct NextNumber {
  int* counter;
  int operator()(int /*position*/) const { return counter != nullptr ? (*counter)++ : std::rand(); }
};

TEST(HostCalls, LeaveNoTraceOfTheirChecks) {
  int counter = 0;
  HostInts out(3);
  const thrust::counting_iterator<int> zero(0);
  thrust::copy_n(thrust::host, thrust::make_transform_iterator(zero, NextNumber{&counter}), 3, out.begin());
  EXPECT_EQ(plain(out), (std::vector<int>{0, 1, 2}));
  std::srand(1);
  const int first = std::rand();
  std::srand(1);
  thrust::copy_n(thrust::host, thrust::make_transform_iterator(zero, NextNumber{nullptr}), 3, out.begin());
  EXPECT_EQ(out[0], first);
}

TEST(HostCalls, AreProbed) {
  HostInts values = on_the_host({3, 1, 2, 2}), out(8);
  const auto unlawful = [](int x, int y) { return x + y * y; };
  EXPECT_TRUE(says(errors_of("precondition", [&] { thrust::reduce(values.begin(), values.end(), 0, unlawful); }), "is not associative"));
  WARPSAN_EXPECT_FINDING("precondition", thrust::inclusive_scan(values.begin(), values.end(), out.begin(), unlawful));
  WARPSAN_EXPECT_FINDING("precondition", thrust::merge(values.begin(), values.end(), values.begin(), values.end(), out.begin()));
  WARPSAN_EXPECT_FINDING("precondition", thrust::lower_bound(values.begin(), values.end(), 2));
  WARPSAN_EXPECT_FINDING("precondition", thrust::partition_point(values.begin(), values.end(), [](int x) { return x > 1; }));
  WARPSAN_EXPECT_FINDING("precondition", thrust::sort(values.begin(), values.end(), [](int x, int y) { return x <= y; }));
  WARPSAN_EXPECT_CLEAN(thrust::reduce(values.begin(), values.end(), 0, [](int x, int y) { return x ^ y; }));
  WARPSAN_EXPECT_CLEAN(thrust::lower_bound(values.begin(), values.end(), 2));
}

TEST(HostCalls, SurviveProbesThatWouldCrash) {
  HostInts values = on_the_host({2, 5, 3});
  const auto divided = [](int x, int y) { return x / y; };
  int quotient = 0;
  errors_of("precondition", [&] { quotient = thrust::reduce(values.begin(), values.end(), 600, divided); });
  EXPECT_EQ(quotient, 20);

  const std::vector<const int*> pointers = {&values[0], &values[1], &values[2]};
  const auto larger = [](const int* best, const int* next) { return best == nullptr || *next > *best ? next : best; };
  EXPECT_EQ(*thrust::reduce(pointers.begin(), pointers.end(), static_cast<const int*>(nullptr), larger), 5);
}

TEST(HostCalls, StayWithinTheirVectors) {
  HostInts values(4, 1), out(2), map = on_the_host({0, 4});
  out.reserve(4);
  values.reserve(8);
  EXPECT_TRUE(says(errors_of("out-of-bounds", [&] { thrust::copy(values.begin(), values.end(), out.begin()); }), "resize()"));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::copy_if(values.begin(), values.end(), out.begin(), [](int x) { return x > 0; }));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::gather(map.begin(), map.end(), values.begin(), out.begin()));
  WARPSAN_EXPECT_FINDING("precondition", thrust::reduce(values.end(), values.begin()));
  WARPSAN_EXPECT_FINDING("precondition", thrust::reduce(values.begin(), out.end()));
}

TEST(HostCalls, TakeIteratorsThatCannotBeTraced) {
  const std::list<int> source = {3, 1, 2};
  std::vector<int> target;
  WARPSAN_EXPECT_CLEAN(thrust::copy(source.begin(), source.end(), std::back_inserter(target)));
  WARPSAN_EXPECT_CLEAN(thrust::copy(target.begin(), target.end(), thrust::make_discard_iterator()));
  std::vector<std::string> words = {"b", "a"};
  WARPSAN_EXPECT_CLEAN(thrust::sort(words.begin(), words.end()));
  EXPECT_EQ(target, (std::vector<int>{3, 1, 2}));
  EXPECT_EQ(words.front(), "a");
}

}  // namespace
