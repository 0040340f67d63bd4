// That reports name the cause which the user can act on, and vectors by their variables.
#include "support.h"

namespace {

struct Doubled {
  __host__ __device__ int operator()(int x) const { return 2 * x; }
};
struct AddSquare {
  __host__ __device__ int operator()(int sum, int x) const { return sum + x * x; }
};

TEST(RangeEnds, MustBeReachable) {
  Ints a(100, 1), b(100, 2);
  std::vector<int> copy(100);
  EXPECT_TRUE(says(errors_of("precondition", [&] { thrust::reduce(a.end(), a.begin()); }), "last - first is -100"));
  EXPECT_TRUE(says(errors_of("precondition", [&] { thrust::reduce(a.begin(), b.end()); }), "ends in another"));
  EXPECT_TRUE(says(errors_of("precondition", [&] { thrust::fill(b.begin(), a.end(), 0); }), "ends in another"));
  WARPSAN_EXPECT_FINDING("precondition", thrust::copy(a.begin(), b.end(), copy.begin()));
  WARPSAN_EXPECT_FINDING("precondition", thrust::reduce(thrust::make_transform_iterator(a.begin(), Doubled()),
                                                        thrust::make_transform_iterator(b.end(), Doubled())));
  WARPSAN_EXPECT_FINDING("out-of-bounds", thrust::reduce(a.begin(), a.begin() + 101));
  WARPSAN_EXPECT_CLEAN(thrust::reduce(a.end(), a.end()));
}

TEST(ImpliedAlgebra, IsAWarning) {
  Ints keys(8, 0), values = counted(8), out_keys(8), sums(8);
  const std::string by_key = errors_of("precondition", [&] {
    thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), out_keys.begin(), sums.begin(), thrust::equal_to<int>(), AddSquare());
  });
  EXPECT_TRUE(says(by_key, "warning: the operator of thrust::reduce_by_key is not associative"));
  const std::string product = errors_of("precondition", [&] {
    thrust::inner_product(values.begin(), values.end(), values.begin(), 0, AddSquare(), thrust::plus<int>());
  });
  EXPECT_TRUE(says(product, "warning: the sum of thrust::inner_product is not associative"));
}

TEST(Causes, IncludeRepeatedIndices) {
  Ints values = counted(4), repeated = on_device<int>({1, 1}), turned = on_device<int>({1, 0});
  const auto twice = thrust::make_permutation_iterator(values.begin(), repeated.begin());
  const std::string report = errors_of("race", [&] { thrust::transform(twice, twice + 2, twice, Doubled()); });
  EXPECT_TRUE(says(report, "indices lead positions 0 and 1 to the same element"));
  EXPECT_FALSE(says(report, "start exactly where"));
  const auto picked = thrust::make_permutation_iterator(values.begin(), turned.begin());
  EXPECT_TRUE(says(errors_of("race", [&] { thrust::transform(picked, picked + 2, values.begin(), Doubled()); }), "cannot be applied in place"));
}

TEST(Causes, IncludeAnEmptyOutput) {
  Ints values = counted(4), empty;
  const std::string report = errors_of("invalid-pointer", [&] { thrust::transform(values.begin(), values.end(), empty.begin(), Doubled()); });
  EXPECT_TRUE(says(report, "resize() the vector first"));
}

struct Particle {
  int cell, rank;
};
struct CellOf {
  __host__ __device__ int operator()(const Particle& particle) const { return particle.cell; }
};

TEST(Causes, IncludeAReadOfAWholeStruct) {
  thrust::device_vector<Particle> particles(4, Particle{1, 2});
  const auto cells = thrust::make_transform_iterator(particles.begin(), CellOf());
  // One output goes to the other member of the first particle.
  const std::string report = errors_of("race", [&] { thrust::reverse_copy(cells, cells + 1, thrust::device_ptr<int>(&raw(particles)->rank)); });
  EXPECT_TRUE(says(report, "reads a whole element of 8 bytes, of which 4 are written"));
}

struct Holder {
  Holder() : listed(2) { grown.resize(2); }

  Ints listed, grown;
};

// What a report of an overrun calls the vector.
std::string name_in_report(const std::string& report) {
  const std::size_t start = report.find("vector '");
  return start == std::string::npos ? report : report.substr(start + 8, report.find('\'', start + 8) - start - 8);
}

TEST(Vectors, GoByTheirVariables) {
  // Each has a line of its own, since a line is reported once.
#define NAME_OF(vector) name_in_report(errors_of("out-of-bounds", [&] { thrust::reduce(vector.begin(), vector.end() + 1); }))
  thrust::device_vector<int> first(2), second(3);
  Ints converted = std::vector<int>(2);
  auto deduced = thrust::device_vector<int>(2);
  Holder holder;
  EXPECT_EQ(NAME_OF(first), "first");
  EXPECT_EQ(NAME_OF(second), "second");
  EXPECT_EQ(NAME_OF(converted), "converted");
  EXPECT_EQ(NAME_OF(deduced), "deduced");
  EXPECT_EQ(NAME_OF(holder.listed), "listed");
  EXPECT_EQ(NAME_OF(holder.grown), "grown");
  first.swap(second);
  EXPECT_EQ(NAME_OF(first), "first");
#undef NAME_OF
}

}  // namespace
