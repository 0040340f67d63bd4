// With -rdc, device code uses another file's functions, variables and kernels, and is still checked there.
#include "separate.cuh"
#include "show.h"

static __device__ int own = 1000;

__global__ void exchange(int* out, bool fixed) {
  const Doubler doubler;
  out[threadIdx.x] = exchange_with_neighbour(doubler.apply(threadIdx.x + 1), fixed) + own;
}

int main(int argc, char**) {
  int *out, count;
  const int weight = 40;
  cudaMalloc(&out, 2 * sizeof(int));
  cudaMemcpyToSymbol(weights, &weight, sizeof weight, sizeof weight);
  ++shared_with_host;
  exchange<<<1, 2>>>(out, argc > 1);  // fault: race
  add_weight<<<1, 2>>>(out);
  print("out", out, 2);
  cudaMemcpyFromSymbol(&count, calls, sizeof count);
  printf("calls: %d\n", count);
}
