// Counts last digits in shared memory, which does not start as zero.
#include <cstdio>

__global__ void count_digits() {
  __shared__ int counts[10];
  atomicAdd(&counts[threadIdx.x % 10], 1);  // fault: uninitialized-read
  __syncthreads();
  if (threadIdx.x == 0) printf("%d numbers end in 7\n", counts[7]);
}

int main() {
  count_digits<<<1, 128>>>();
  cudaDeviceSynchronize();
}
