// Counts last digits in shared memory, which the block clears first.
#include <cstdio>

__global__ void count_digits() {
  __shared__ int counts[10];
  if (threadIdx.x < 10) counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[threadIdx.x % 10], 1);
  __syncthreads();
  if (threadIdx.x == 0) printf("%d numbers end in 7\n", counts[7]);
}

int main() {
  count_digits<<<1, 128>>>();
  cudaDeviceSynchronize();
}

// prints: 13 numbers end in 7
