// libcu++'s own iterators and assertions, which CCCL 3.2 has and the system's Thrust lacks.
#include <cuda/iterator>
#include <cuda/std/mdspan>

#include "support.h"

namespace {

using Numbers = std::vector<int>;

struct PlusOne {
  __host__ __device__ int operator()(long x) const { return static_cast<int>(x) + 1; }
};
struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};
struct StoreAt {
  int* out;
  __host__ __device__ void operator()(long i, int value) const { out[i] = value; }
};
struct SumOfBoth {
  template <class Tuple>
  __host__ __device__ int operator()(const Tuple& both) const {
    return cuda::std::get<0>(both) + cuda::std::get<1>(both);
  }
};

// Each way in which the back end writes an output, or makes use of its type.
template <class Policy, class Make>
void expect_outputs(const Policy& policy, const Make& output_to, int added) {
  const Ints sorted = on_device<int>({1, 1, 2, 5});
  const auto first = sorted.begin(), last = sorted.end();
  const auto expect = [&](Numbers expected, const auto& algorithm) {
    Ints out(expected.size());
    WARPSAN_EXPECT_CLEAN(algorithm(output_to(out)));
    for (int& each : expected) each += added;
    EXPECT_EQ(on_host(out), expected);
  };
  expect({1, 1, 2, 5}, [&](auto out) { thrust::copy(policy, first, last, out); });
  expect({7, 7}, [&](auto out) { thrust::fill_n(policy, out, 2, 7); });
  // In CCCL 3.2.0 the difference of two tabulate_output_iterators has the wrong sign, so they make no range.
  if (Ints probe(2); output_to(probe) + 2 - output_to(probe) == 2) {
    expect({0, 1}, [&](auto out) { thrust::sequence(policy, out, out + 2, 0, 1); });
    expect({1, 2}, [&](auto out) { thrust::tabulate(policy, out, out + 2, PlusOne()); });
  }
  expect({2, 2, 3, 6}, [&](auto out) { thrust::transform(policy, first, last, out, PlusOne()); });
  expect({1, 1, 5}, [&](auto out) { thrust::copy_if(policy, first, last, out, IsOdd()); });
  expect({1, 2, 4, 9}, [&](auto out) { thrust::inclusive_scan(policy, first, last, out); });
  expect({0, 1, 2, 4}, [&](auto out) { thrust::exclusive_scan(policy, first, last, out); });
  expect({0, 1, 0, 0}, [&](auto out) { thrust::exclusive_scan_by_key(policy, first, last, first, out); });
  expect({1, 0, 1, 3}, [&](auto out) { thrust::adjacent_difference(policy, first, last, out); });
  expect({1, 2, 5}, [&](auto out) { thrust::unique_copy(policy, first, last, out); });
  expect({2, 2, 5}, [&](auto out) { thrust::reduce_by_key(policy, first, last, first, cuda::discard_iterator(), out); });
  expect({0, 0, 2, 3}, [&](auto out) { thrust::lower_bound(policy, first, last, first, last, out); });
  expect({2, 2, 3, 4}, [&](auto out) { thrust::upper_bound(policy, first, last, first, last, out); });
  expect({1, 1, 1, 1}, [&](auto out) { thrust::binary_search(policy, first, last, first, last, out); });
  expect({1, 1, 2}, [&](auto out) { thrust::merge(policy, first, first + 1, first + 1, first + 3, out); });
  expect({1, 1, 2}, [&](auto out) { thrust::set_union(policy, first, first + 2, first + 1, first + 3, out); });
  expect({1, 1, 2}, [&](auto out) { thrust::gather(policy, first, first + 3, first, out); });
  expect({1, 1}, [&](auto out) { thrust::scatter(policy, first, first + 2, cuda::counting_iterator(0), out); });
  expect({5, 2, 1, 1}, [&](auto out) { thrust::reverse_copy(policy, first, last, out); });
  expect({2}, [&](auto out) { thrust::stable_partition_copy(policy, first, last, cuda::discard_iterator(), out, IsOdd()); });
}

TEST(CurrentIterators, TakeOutputs) {
  expect_outputs(thrust::device, [](Ints& out) { return cuda::make_transform_output_iterator(out.begin(), PlusOne()); }, 1);
  expect_outputs(thrust::cuda::par.on(nullptr), [](Ints& out) { return cuda::make_tabulate_output_iterator(StoreAt{raw(out)}); }, 0);
  expect_outputs(thrust::cuda::par_nosync, [](Ints& out) { return cuda::make_permutation_iterator(out.begin(), cuda::counting_iterator(0)); }, 0);
  expect_outputs(thrust::device, [](Ints& out) { return cuda::make_strided_iterator(out.begin(), 1); }, 0);
}

template <class Iterator>
void expect_input_of_1_2_3(Iterator first) {
  const Iterator last = first + 3;
  Ints out(6);
  EXPECT_EQ(thrust::reduce(thrust::device, first, last), 6);
  EXPECT_EQ(thrust::count_if(thrust::device, first, last, IsOdd()), 2);
  EXPECT_EQ(thrust::max_element(thrust::device, first, last) - first, 2);
  EXPECT_EQ(thrust::find(thrust::device, first, last, 2) - first, 1);
  EXPECT_EQ(thrust::lower_bound(thrust::device, first, last, 3) - first, 2);
  EXPECT_TRUE(thrust::equal(thrust::device, first, last, cuda::counting_iterator(1)));
  EXPECT_EQ(thrust::inner_product(thrust::device, first, last, cuda::constant_iterator(2), 0), 12);
  thrust::merge(first, last, first, last, out.begin());
  EXPECT_EQ(on_host(out), (Numbers{1, 1, 2, 2, 3, 3}));
  thrust::inclusive_scan(first, last, out.begin());
  EXPECT_EQ(out[2], 6);
  EXPECT_EQ(on_host(Ints(first, last)), (Numbers{1, 2, 3}));
}

TEST(CurrentIterators, GiveInputs) {
  Ints values = on_device<int>({1, 0, 2, 0, 3}), zeros(3);
  expect_input_of_1_2_3(cuda::make_transform_iterator(cuda::make_zip_iterator(zeros.begin(), cuda::counting_iterator(1)), SumOfBoth()));
  expect_input_of_1_2_3(cuda::counting_iterator(1));
  expect_input_of_1_2_3(cuda::make_strided_iterator(values.begin(), 2));
  expect_input_of_1_2_3(cuda::make_permutation_iterator(values.begin(), cuda::make_strided_iterator(cuda::counting_iterator(0), 2)));
}

TEST(CurrentIterators, AreRearrangedInPlace) {
  Ints keys = on_device<int>({3, 1, 1, 2}), values = on_device<int>({0, 1, 1, 3});
  const auto both = cuda::make_zip_iterator(keys.begin(), values.begin());
  WARPSAN_EXPECT_CLEAN(thrust::sort(thrust::device, both, both + 4));
  EXPECT_EQ(thrust::unique(both, both + 4) - both, 3);
  thrust::reverse(both, both + 3);
  values.resize(3);
  EXPECT_EQ(on_host(values), (Numbers{0, 3, 1}));
}

TEST(CurrentIterators, AreHeldToTheContracts) {
  Ints weights = on_device<int>({3, 1, 2}), index = counted(3);
  const auto keys = cuda::make_permutation_iterator(weights.begin(), index.begin());
  WARPSAN_EXPECT_FINDING("race", thrust::sort_by_key(keys, keys + 3, index.begin()));
  const auto both = cuda::make_zip_iterator(weights.begin(), index.begin());
  WARPSAN_EXPECT_CLEAN(thrust::transform(both, both + 2, weights.begin(), SumOfBoth()));
  WARPSAN_EXPECT_FINDING("race", thrust::transform(both, both + 2, weights.begin() + 1, SumOfBoth()));

  int a[] = {1, 2, 3}, b[] = {4, 5, 6};
  const auto on_the_host = cuda::make_zip_iterator(a + 0, b + 0);
  WARPSAN_EXPECT_CLEAN(thrust::transform(thrust::host, on_the_host, on_the_host + 2, b, SumOfBoth()));
  WARPSAN_EXPECT_FINDING("race", thrust::transform(thrust::host, on_the_host, on_the_host + 2, b + 1, SumOfBoth()));
}

using Matrix = cuda::std::mdspan<int, cuda::std::dextents<int, 2>>;

__global__ void set_in_first_row(Matrix matrix, int column) { matrix(0, column) = 1; }

TEST(CurrentAssertions, AreOn) {
  int* items = nullptr;
  cudaMalloc(&items, 6 * sizeof(int));
  WARPSAN_EXPECT_CLEAN(set_in_first_row<<<1, 1>>>(Matrix(items, 2, 3), 2));
  WARPSAN_EXPECT_FINDING("assertion", set_in_first_row<<<1, 1>>>(Matrix(items, 2, 3), 3));
  cudaDeviceReset();
}

}  // namespace
