// A scan in each block, through volatile shared memory.
#include "workload.cuh"

constexpr int kCount = 1 << 20;
constexpr int kBlock = 256;

#ifdef __CUDACC__
__global__ void kernel(int* data) {
  __shared__ volatile int sums[kBlock];
  int* own = data + blockIdx.x * kBlock + threadIdx.x;
  sums[threadIdx.x] = *own;
  for (unsigned step = 1; step < kBlock; step *= 2) {
    __syncthreads();
    const int sum = sums[threadIdx.x] + (threadIdx.x >= step ? sums[threadIdx.x - step] : 0);
    __syncthreads();
    sums[threadIdx.x] = sum;
  }
  *own = sums[threadIdx.x];
}
void run(int* data) { kernel<<<kCount / kBlock, kBlock>>>(data); }
#else
void run(int* data) {
#pragma omp parallel for
  for (int first = 0; first < kCount; first += kBlock) {
    for (int step = 1; step < kBlock; step *= 2) {
      for (int i = first + kBlock - 1; i >= first + step; --i) data[i] += data[i - step];
    }
  }
}
#endif

int main() {
  int* data = filled<int>(kCount, 100);
  measure(data, kCount, [&] { run(data); });
}
