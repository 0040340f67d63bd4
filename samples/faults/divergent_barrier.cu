// Each half of a block hands values to the other, and each waits at a barrier of its own.
#include <cstdio>

__global__ void exchange() {
  __shared__ int slots[64];
  if (threadIdx.x < 32) {
    slots[threadIdx.x] = 1;
    __syncthreads();  // fault: barrier-divergence
  } else {
    slots[threadIdx.x] = 2;
    __syncthreads();  // fault: barrier-divergence
  }
  if (threadIdx.x == 0) printf("received %d\n", slots[32]);
}

int main() {
  exchange<<<1, 64>>>();
  cudaDeviceSynchronize();
}
