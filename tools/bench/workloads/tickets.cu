// Scattered atomics whose results are used.
#include "workload.cuh"

constexpr int kCount = 1 << 22, kBuckets = 1 << 14;

#ifdef __CUDACC__
__global__ void kernel(const int* keys, int* sizes, int* ranks) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  ranks[i] = atomicAdd(&sizes[keys[i]], 1);
}
void run(const int* keys, int* sizes, int* ranks) { kernel<<<kCount / 256, 256>>>(keys, sizes, ranks); }
#else
void run(const int* keys, int* sizes, int* ranks) {
#pragma omp parallel for
  for (int i = 0; i < kCount; ++i) ranks[i] = __atomic_fetch_add(&sizes[keys[i]], 1, __ATOMIC_RELAXED);
}
#endif

int main() {
  int *keys = filled<int>(kCount, kBuckets), *sizes = filled<int>(kBuckets, 1), *ranks = filled<int>(kCount, 1);
  measure(sizes, kBuckets, [&] { run(keys, sizes, ranks); });
}
