// A weighted sum in one launch: each block hands its part to the last, through a fence and a counter.
#include "workload.cuh"

constexpr int kCount = 1 << 22, kBlocks = 1024;

#ifdef __CUDACC__
__device__ int parts[kBlocks];
__device__ unsigned finished;

__global__ void kernel(const int* in, const int* weights, int* total) {
  __shared__ int part;
  if (threadIdx.x == 0) part = 0;
  __syncthreads();
  int sum = 0;
  for (int i = blockIdx.x * 256 + threadIdx.x; i < kCount; i += kBlocks * 256) sum += in[i] * weights[i % 64];
  atomicAdd(&part, sum);
  __syncthreads();
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = part;
  __threadfence();
  if (atomicAdd(&finished, 1) != kBlocks - 1) return;
  __threadfence();
  for (const int each : parts) *total += each;
}
void run(const int* in, const int* weights, int* total) { kernel<<<kBlocks, 256>>>(in, weights, total); }
#else
void run(const int* in, const int* weights, int* total) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; ++i) sum += in[i] * weights[i % 64];
  *total = sum;
}
#endif

int main() {
  int *in = filled<int>(kCount, 9), *weights = filled<int>(64, 7), *total = filled<int>(1, 1);
  measure(total, 1, [&] { run(in, weights, total); });
}
