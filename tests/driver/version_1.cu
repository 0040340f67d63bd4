// version_1.o is this file, compiled for x86-64 with `warpsan cc -O2 -c` by the last release that wrote objects of
// version 1. It must not be compiled again.
#include <cstdio>

__global__ void sum(int* total, bool wait) {
  __shared__ int values[64];
  values[threadIdx.x] = blockIdx.x * 64 + threadIdx.x;
  if (wait) __syncthreads();
  int part = values[63 - threadIdx.x];
  for (int step = 16; step > 0; step /= 2) part += __shfl_down_sync(~0U, part, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, part);
}

__global__ void twice(int* total) {
  if (blockIdx.x * blockDim.x + threadIdx.x < 1) *total *= 2;
}

// Any argument leaves out the barrier.
int main(int count, char**) {
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  *total = 0;
  sum<<<4, 64>>>(total, count == 1);
  twice<<<8, 32>>>(total);
  cudaDeviceSynchronize();
  printf("%d\n", *total);
}
