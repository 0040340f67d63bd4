// CUB's device-wide radix sort and scan.
// The workload is CUB's own kernels, and not the back end that checks their contracts.
#define WARPSAN_CHECKS_CUB 0
#include "workload.cuh"

constexpr int kCount = 1 << 18;

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

void run(const unsigned* keys, unsigned* sorted, unsigned* sums) {
  std::size_t sort_bytes = 0, scan_bytes = 0;
  cub::DeviceRadixSort::SortKeys(nullptr, sort_bytes, keys, sorted, kCount);
  cub::DeviceScan::ExclusiveSum(nullptr, scan_bytes, sorted, sums, kCount);
  void* storage = nullptr;
  cudaMalloc(&storage, std::max(sort_bytes, scan_bytes));
  cub::DeviceRadixSort::SortKeys(storage, sort_bytes, keys, sorted, kCount);
  cub::DeviceScan::ExclusiveSum(storage, scan_bytes, sorted, sums, kCount);
  cudaFree(storage);
}
#else
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

void run(const unsigned* keys, unsigned* sorted, unsigned* sums) {
  thrust::copy(thrust::device, keys, keys + kCount, sorted);
  thrust::sort(thrust::device, sorted, sorted + kCount);
  thrust::exclusive_scan(thrust::device, sorted, sorted + kCount, sums);
}
#endif

int main() {
  const unsigned* keys = filled<unsigned>(kCount, 1 << 24);
  unsigned *sorted = filled<unsigned>(kCount, 1), *sums = filled<unsigned>(kCount, 1);
  measure(sums, kCount, [&] { run(keys, sorted, sums); });
}
