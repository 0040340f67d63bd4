// Real CUB computes what the standard library does and raises no alarm of its own, while a mistake with it is reported.
#define WARPSAN_CHECKS_CUB 0  // its own kernels, and not their contracts
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>
#include <vector>

constexpr int kCount = 20011, kThreads = 96;

__global__ void sum_twice(const long long* in, long long* out, bool fixed) {
  using Reduce = cub::BlockReduce<long long, kThreads>;
  __shared__ Reduce::TempStorage storage;
  const long long first = Reduce(storage).Sum(in[threadIdx.x]);
  if (fixed) __syncthreads();
  const long long second = Reduce(storage).Sum(in[kThreads + threadIdx.x], 40);  // fault: race
  if (threadIdx.x == 0) *out = first + second;
}

template <class Algorithm>
void with_storage(Algorithm algorithm) {
  void* storage = nullptr;
  size_t bytes = 0;
  algorithm(storage, bytes);
  cudaMalloc(&storage, bytes);
  algorithm(storage, bytes);
  cudaFree(storage);
}

struct IsOdd {
  __device__ bool operator()(long long x) const { return x % 2 != 0; }
};

int main(int argc, char**) {
  long long *in, *out;
  int* selected;
  cudaMallocManaged(&in, kCount * sizeof *in);
  cudaMallocManaged(&out, kCount * sizeof *out);
  cudaMallocManaged(&selected, sizeof *selected);
  for (int i = 0; i < kCount; ++i) in[i] = i * 2654435761LL % 1000003 - 500000;
  std::vector<long long> expected(in, in + kCount);
  int failures = 0;
  const auto check = [&](const char* name, int count) {
    if (std::equal(out, out + count, expected.begin())) return;
    printf("%s is wrong\n", name);
    ++failures;
  };

  with_storage([&](void* storage, size_t& bytes) { cub::DeviceRadixSort::SortKeys(storage, bytes, in, out, kCount); });
  std::sort(expected.begin(), expected.end());
  check("sort", kCount);
  with_storage([&](void* storage, size_t& bytes) { cub::DeviceScan::InclusiveSum(storage, bytes, in, out, kCount); });
  std::partial_sum(in, in + kCount, expected.begin());
  check("scan", kCount);
  with_storage(
      [&](void* storage, size_t& bytes) { cub::DeviceSelect::If(storage, bytes, in, out, selected, kCount, IsOdd()); });
  const auto end = std::copy_if(in, in + kCount, expected.begin(), [](long long x) { return x % 2 != 0; });
  failures += end - expected.begin() != *selected;
  check("select", *selected);
  sum_twice<<<1, kThreads>>>(in, out, argc > 1);
  cudaDeviceSynchronize();
  expected[0] = std::accumulate(in, in + kThreads + 40, 0LL);
  check("block sums", 1);
  return failures;
}
