// Ranges that are long enough for the workers to share the steps that the host takes in scratch memory.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support.h"

namespace {

constexpr int kLong = 150001;

// Compares with std::stable_sort. Each value tells where its key started, as far as its type allows.
template <class Value, class Key, class Compare>
void expect_stable_sort(const std::vector<Key>& unsorted, Compare compare) {
  std::vector<int> order(unsorted.size());
  std::iota(order.begin(), order.end(), 0);
  auto keys = on_device(unsorted);
  auto values = on_device(std::vector<Value>(order.begin(), order.end()));
  thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin(), compare);

  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return compare(unsorted[a], unsorted[b]); });
  std::vector<Key> sorted;
  for (const int position : order) sorted.push_back(unsorted[position]);
  EXPECT_TRUE(on_host(keys) == sorted);
  EXPECT_TRUE(on_host(values) == std::vector<Value>(order.begin(), order.end()));

  keys = unsorted;
  thrust::sort(keys.begin(), keys.end(), compare);
  EXPECT_TRUE(on_host(keys) == sorted);
}

template <class Key, class Make>
std::vector<Key> keys_from(int limit, Make make) {
  std::vector<Key> keys;
  for (const int number : random_ints(kLong, limit, limit)) keys.push_back(make(number));
  return keys;
}

TEST(LongRanges, SortsOfNumbersAreStable) {
  // No pass, one, two and three.
  for (const int limit : {1, 100, 1 << 16, 1 << 30}) {
    expect_stable_sort<int>(random_ints(kLong, limit, 1), thrust::less<int>());
  }
  // Values of this size are not moved with their keys.
  expect_stable_sort<short>(keys_from<int>(1000, [](int x) { return x - 500; }), thrust::less<int>());
  const auto far_apart = [](long x) { return (x % 7 - 3) * (1L << 60) + x / 7 * 16; };
  expect_stable_sort<long>(keys_from<long>(5000, far_apart), thrust::greater<long>());
  const auto with_both_zeros = [](int x) { return (x % 2 == 0 ? 0.25F : -0.25F) * static_cast<float>(x / 2); };
  expect_stable_sort<int>(keys_from<float>(300, with_both_zeros), thrust::greater<float>());
}

TEST(LongRanges, ASortKeepsTheSignsOfZeros) {
  auto keys = on_device<float>({0.0F, 1, -0.0F, -1, 0.0F});
  thrust::stable_sort(keys.begin(), keys.end());
  std::vector<bool> signs;
  for (const float key : on_host(keys)) signs.push_back(std::signbit(key));
  EXPECT_EQ(signs, (std::vector<bool>{true, false, true, false, false}));
}

TEST(LongRanges, SelectionsKeepTheirOrder) {
  // Nothing is chosen, all is, or some of the first or last workers' elements are.
  for (const auto& [from, to] : {std::pair(0, 0), {0, kLong}, {5, 1000}, {kLong / 3, kLong - 1}}) {
    const auto is_inside = [from = from, to = to] __host__ __device__(int x) { return from <= x && x < to; };
    Ints values = counted(kLong);
    std::vector<int> expected = on_host(values);
    std::stable_partition(expected.begin(), expected.end(), is_inside);
    EXPECT_EQ(thrust::stable_partition(values.begin(), values.end(), is_inside) - values.begin(), to - from);
    EXPECT_TRUE(on_host(values) == expected);
  }
}

}  // namespace
