// Requirements other than overlap: each is reported with a witness, and lawful functors are left alone.
#include <thrust/complex.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support.h"

namespace {

template <class Work>
std::string broken(const Work& work) {
  return errors_of("precondition", work);
}

std::vector<float> random_floats(std::size_t count) {
  std::vector<float> values;
  for (const int value : random_ints(count, 100000, 1)) values.push_back(static_cast<float>(value) / 7 - 3000);
  return values;
}

// One functor type for all integer cases keeps this file quick to compile.
struct Relation {
  enum { less, less_equal, always, unequal, cyclic, tolerant, reflexive_once, counted } kind;
  int* calls = nullptr;

  __device__ bool operator()(int a, int b) const {
    switch (kind) {
      case less_equal: return a <= b;
      case always: return true;
      case unequal: return a != b;
      case cyclic: return (a + 1) % 3 == b % 3;
      case tolerant: return a < b - 1;
      case reflexive_once: return a < b || (a == 4321 && b == 4321);
      case counted: atomicAdd(calls, 1); [[fallthrough]];
      default: return a < b;
    }
  }
};

std::string sorting(int count, Relation relation) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = i * 7919 % count;
  Ints keys = on_device(values);
  const std::string report = broken([&] { thrust::sort(keys.begin(), keys.end(), relation); });
  const std::vector<int> sorted = on_host(keys);
  std::vector<int> regained = sorted;
  std::sort(values.begin(), values.end());
  std::sort(regained.begin(), regained.end());
  EXPECT_EQ(regained, values) << "no comparator may lose a key";
  return report;
}

TEST(Orderings, BrokenComparatorsAreNamedAtAnyLength) {
  for (const int count : {3, 16, 5000}) {
    SCOPED_TRACE(count);
    EXPECT_EQ(sorting(count, {Relation::less}), "");
    EXPECT_TRUE(says(sorting(count, {Relation::less_equal}), "is before itself"));
    EXPECT_TRUE(says(sorting(count, {Relation::always}), "is before itself"));
    EXPECT_TRUE(says(sorting(count, {Relation::unequal}), "are each before the other"));
    EXPECT_TRUE(says(sorting(count, {Relation::cyclic}), "the first is not before the last"));
    EXPECT_TRUE(says(sorting(count, {Relation::tolerant}), "not a strict weak ordering"));
  }
}

TEST(Orderings, OneKeyAmongThousandsIsBeforeItself) {
  Ints keys(5000);
  thrust::sequence(keys.begin(), keys.end());
  EXPECT_TRUE(says(broken([&] { thrust::sort(keys.begin(), keys.end(), Relation{Relation::reflexive_once}); }),
                   "(4321) is before itself"));
}

TEST(Orderings, ProbesLeaveNoTrace) {
  Ints calls(1);
  EXPECT_EQ(sorting(2, {Relation::counted, raw(calls)}), "");
  EXPECT_EQ(calls[0], 1);
}

TEST(Orderings, OneNanAmongThousands) {
  std::vector<float> values = random_floats(3000);
  values[1234] = std::numeric_limits<float>::quiet_NaN();
  const auto less = [] __device__(float a, float b) { return a < b; };
  auto keys = on_device(values);
  EXPECT_TRUE(says(broken([&] { thrust::sort(keys.begin(), keys.end()); }), "position 1234 (nan) is equivalent"));
  keys = values;
  EXPECT_TRUE(says(broken([&] { thrust::sort(keys.begin(), keys.end(), less); }), "(nan)"));
  keys = values;
  const auto nan_last = [] __device__(float a, float b) { return a < b || (a == a && b != b); };
  WARPSAN_EXPECT_CLEAN(thrust::sort(keys.begin(), keys.end(), nan_last));
  EXPECT_TRUE(std::isnan(static_cast<float>(keys.back())));
}

TEST(Orderings, NumbersSortAsTheLanguageComparesThem) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  auto keys = on_device<double>({0.0, kInfinity, -0.0, -1e-310, 2.5, -kInfinity, 0.0});
  Ints from = on_device<int>({0, 1, 2, 3, 4, 5, 6});
  thrust::stable_sort_by_key(keys.begin(), keys.end(), from.begin());
  EXPECT_EQ(on_host(from), (std::vector<int>{5, 3, 0, 2, 6, 4, 1}));
  auto bytes = on_device<signed char>({-128, 127, 0, -1});
  thrust::sort(bytes.begin(), bytes.end(), thrust::greater<signed char>());
  EXPECT_EQ(on_host(bytes), (std::vector<signed char>{127, 0, -1, -128}));
}

TEST(Sortedness, OneInversionIsFoundWithItsPositions) {
  Ints a(4000), b(6000), out(10000);
  thrust::sequence(a.begin(), a.end());
  thrust::sequence(b.begin(), b.end());
  b[4321] = 17;
  const char* const witness = "position 4320 (4320) belongs after that at position 4321 (17)";
  const std::string merging = broken([&] { thrust::merge(a.begin(), a.end(), b.begin(), b.end(), out.begin()); });
  EXPECT_TRUE(says(merging, "the second input range of thrust::merge is not sorted"));
  EXPECT_TRUE(says(merging, witness));
  const Relation less{Relation::less};
  EXPECT_TRUE(
      says(broken([&] { thrust::set_union(b.begin(), b.end(), a.begin(), a.end(), out.begin(), less); }), witness));
  EXPECT_TRUE(says(broken([&] { thrust::lower_bound(b.begin(), b.end(), 5); }), witness));
  EXPECT_TRUE(
      says(broken([&] { thrust::upper_bound(b.begin(), b.end(), a.begin(), a.end(), out.begin(), less); }), witness));
  WARPSAN_EXPECT_CLEAN(EXPECT_FALSE(thrust::is_sorted(b.begin(), b.end())));
}

TEST(Sortedness, AComparatorOfMixedTypesSeesNoTwoElements) {
  const auto weights = on_device<float>({0.5F, 9, 0.25F, 4});
  Ints by_weight = on_device<int>({2, 0, 3, 1});
  const auto lighter = [table = raw(weights)] __device__(int index, float weight) { return table[index] < weight; };
  const auto search = [&] { return thrust::lower_bound(by_weight.begin(), by_weight.end(), 3.0F, lighter); };
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(search() - by_weight.begin(), 2));
  thrust::reverse(by_weight.begin(), by_weight.end());
  EXPECT_TRUE(says(broken(search), "the value sought (3) belongs before the key at position 1 (3)"));
}

TEST(Sortedness, PartitionPointNeedsAPartition) {
  Ints values = on_device<int>({1, 2, 3});
  const auto odd = [] __device__(int x) { return x % 2 != 0; };
  EXPECT_TRUE(says(broken([&] { thrust::partition_point(values.begin(), values.end(), odd); }),
                   "fails at position 1 and holds at position 2"));
}

struct Operator {
  enum { add, add_square, later_nonzero } kind;

  __host__ __device__ int operator()(int a, int b) const {
    return kind == add ? a + b : kind == add_square ? a + b * b : b != 0 ? b : a;
  }
};

TEST(Algebra, AReductionMustAssociateAndCommute) {
  Ints values = on_device<int>({2, 3, 4});
  const auto reducing = [&](Operator op) {
    return broken([&] { thrust::reduce(values.begin(), values.end(), 0, op); });
  };
  EXPECT_EQ(reducing({Operator::add}), "");
  EXPECT_TRUE(says(reducing({Operator::add_square}), "op(op(a, b), c) is 27 but op(a, op(b, c)) is 363"));
  EXPECT_TRUE(says(reducing({Operator::later_nonzero}), "op(a, b) is 3 but op(b, a) is 2"));
  values.assign(10000, 0);
  values[3001] = 5;
  values[9001] = 6;
  EXPECT_TRUE(says(reducing({Operator::later_nonzero}), "is not commutative"));
}

TEST(Algebra, AScanMustAssociateWithinItsSegments) {
  Ints values = on_device<int>({2, 3, 4, 5}), pairs = on_device<int>({0, 0, 1, 1}), out(4);
  const Operator square{Operator::add_square};
  WARPSAN_EXPECT_CLEAN(
      thrust::inclusive_scan(values.begin(), values.end(), out.begin(), Operator{Operator::later_nonzero}));
  WARPSAN_EXPECT_FINDING("precondition", thrust::inclusive_scan(values.begin(), values.end(), out.begin(), square));
  const thrust::equal_to<int> same;
  WARPSAN_EXPECT_CLEAN(
      thrust::inclusive_scan_by_key(pairs.begin(), pairs.end(), values.begin(), out.begin(), same, square));
  pairs[2] = 0;
  const auto from_one = [&] {
    thrust::exclusive_scan_by_key(pairs.begin(), pairs.end(), values.begin(), out.begin(), 1, same, square);
  };
  EXPECT_TRUE(says(broken(from_one), "a is the initial value (1), b is the operand at position 0 (2)"));
}

// Private fields, a base, an array, a bit-field, padding, and sums that round.
struct Counted {
  unsigned count : 20;
};
class Moments : Counted {
 public:
  Moments() = default;
  __host__ __device__ explicit Moments(float x) : Counted{1}, sums_{x, x * x} {}

  __host__ __device__ Moments operator+(const Moments& other) const {
    Moments sum = *this;
    sum.count += other.count;
    sum.sums_[0] += other.sums_[0];
    sum.sums_[1] += sum.weight_ * other.sums_[1];
    return sum;
  }
  __host__ __device__ Moments weighted(char weight) const {
    Moments copy = *this;
    copy.weight_ = weight;
    return copy;
  }

 private:
  char weight_ = 1;
  float sums_[2];
};

TEST(Algebra, RoundingAndPaddingAreAccepted) {
  const auto values = on_device(random_floats(5000));
  const auto add = [] __host__ __device__(float a, float b) { return a + b; };
  WARPSAN_EXPECT_CLEAN(thrust::reduce(values.begin(), values.end(), 0.0F, add));
  WARPSAN_EXPECT_CLEAN(thrust::reduce(values.begin(), values.end(), thrust::complex<float>(0, 1)));
  const auto moments = [&](char weight) {
    const auto of = [=] __host__ __device__(float x) { return Moments(x).weighted(weight); };
    return broken([&] { thrust::transform_reduce(values.begin(), values.end(), of, of(0), thrust::plus<Moments>()); });
  };
  EXPECT_EQ(moments(1), "");
  EXPECT_TRUE(says(moments(2), "({1, 2, "));
  const auto mean = [] __host__ __device__(float a, float b) { return (a + b) / 2; };
  WARPSAN_EXPECT_FINDING("precondition", thrust::reduce(values.begin(), values.end(), 0.0F, mean));
}

TEST(Algebra, LongFloatSumsAreAsExactAsOnAGpu) {
  const auto tenth = thrust::make_constant_iterator(0.1F);
  EXPECT_NEAR(thrust::reduce(tenth, tenth + 1000000), 100000, 0.1);
}

}  // namespace
