// A program in the style of CCCL 3, which the system's Thrust and CUB cannot build. It has no fault.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/transform_reduce.h>

#include <cassert>
#include <cub/cub.cuh>
#include <cuda/functional>
#include <cuda/iterator>
#include <cuda/std/mdspan>

#if !defined(__NVCC__) || !defined(__CUDACC_EXTENDED_LAMBDA__)
#error Projects test for these.
#endif

template <class Algorithm>
void with_storage(Algorithm algorithm) {
  size_t bytes = 0;
  algorithm(nullptr, bytes);
  thrust::device_vector<char> storage(bytes, thrust::no_init);
  algorithm(storage.data().get(), bytes);
}

int main() {
  constexpr int kCount = 20000;
  thrust::device_vector<int> falling(kCount), sorted(kCount), sums(kCount), total(1);
  thrust::sequence(falling.begin(), falling.end(), kCount - 1, -1);
  int *in = falling.data().get(), *out = sorted.data().get();
  with_storage([&](void* storage, size_t& bytes) { cub::DeviceRadixSort::SortKeys(storage, bytes, in, out, kCount); });
  with_storage([&](void* storage, size_t& bytes) { cub::DeviceScan::InclusiveSum(storage, bytes, out, sums.begin(), kCount); });
  with_storage([&](void* storage, size_t& bytes) {
    cub::DeviceReduce::Reduce(storage, bytes, cuda::counting_iterator(0), total.begin(), kCount, cuda::maximum<>(), 0);
  });
  const cuda::std::mdspan matrix(out, 100, 200);
  const auto diagonal = cuda::proclaim_return_type<int>([=] __device__(int i) { return matrix(i, i); });
  const int trace = thrust::transform_reduce(thrust::device, cuda::counting_iterator(0), cuda::counting_iterator(100),
                                             diagonal, 0, cuda::std::plus<>());
  assert(sorted[5] == 5 && sums.back() == kCount * (kCount - 1) / 2 && total[0] == kCount - 1 && trace == 201 * 4950);
}
