// Running sums, in place, of a chunk for each thread.
#include "workload.cuh"

constexpr int kChunks = 1 << 16, kLength = 128;

BOTH inline void accumulate(int* chunk) {
  int sum = 0;
  for (int i = 0; i < kLength; ++i) chunk[i] = sum += chunk[i];
}

#ifdef __CUDACC__
__global__ void kernel(int* values) { accumulate(values + (blockIdx.x * blockDim.x + threadIdx.x) * kLength); }
void run(int* values) { kernel<<<kChunks / 256, 256>>>(values); }
#else
void run(int* values) {
#pragma omp parallel for
  for (int i = 0; i < kChunks; ++i) accumulate(values + i * kLength);
}
#endif

int main() {
  int* values = filled<int>(kChunks * kLength, 1000);
  measure(values, kChunks * kLength, [&] { run(values); });
}
