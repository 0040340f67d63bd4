// Counts multiples of three. One thread of each block adds to the total, and nothing orders the blocks.
#include <cstdio>

__device__ int total;

__global__ void count_multiples() {
  const int number = blockIdx.x * blockDim.x + threadIdx.x;
  const int in_block = __syncthreads_count(number % 3 == 0);
  if (threadIdx.x == 0) total += in_block;  // fault: race
}

int main() {
  count_multiples<<<8, 96>>>();
  int result;
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  std::printf("%d multiples\n", result);
}
