// A sort, a scan and a transform. The twin is this file on Thrust's OpenMP system.
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "workload.cuh"

constexpr int kCount = 1 << 21;

int main() {
  unsigned *keys = filled<unsigned>(kCount, 1000), *sums = filled<unsigned>(kCount, 1);
  measure(sums, kCount, [&] {
    thrust::sort(thrust::device, keys, keys + kCount);
    thrust::exclusive_scan(thrust::device, keys, keys + kCount, sums);
    thrust::transform(thrust::device, keys, keys + kCount, sums, sums, thrust::plus<unsigned>());
  });
}
