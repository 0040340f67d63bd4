// Each half of a block hands values to the other, and both wait at the same barrier.
#include <cstdio>

__global__ void exchange() {
  __shared__ int slots[64];
  if (threadIdx.x < 32) {
    slots[threadIdx.x] = 1;
  } else {
    slots[threadIdx.x] = 2;
  }
  __syncthreads();
  if (threadIdx.x == 0) printf("received %d\n", slots[32]);
}

int main() {
  exchange<<<1, 64>>>();
  cudaDeviceSynchronize();
}

// prints: received 2
