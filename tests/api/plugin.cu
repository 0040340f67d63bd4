#include <cstdio>

__device__ int value = 3;

__global__ void increment() { printf("%d\n", value++); }

extern "C" void run_plugin() {
  increment<<<1, 1>>>();
  cudaDeviceSynchronize();
}
