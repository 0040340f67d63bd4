// The other half of separate.cu.
#include "separate.cuh"

__device__ int calls = 10;
__constant__ int weights[2] = {3, 4};
__managed__ int shared_with_host = 5;
static __device__ int own = 200;

__device__ int exchange_with_neighbour(int value, bool fixed) {
  __shared__ int slots[2];
  slots[threadIdx.x] = value;
  if (fixed) __syncthreads();
  atomicAdd(&calls, 1);
  return slots[threadIdx.x ^ 1] + own;
}

__device__ int Doubler::apply(int value) const { return 2 * value; }

template <class T>
__global__ void add_weight(T* out) {
  out[threadIdx.x] += weights[threadIdx.x] + shared_with_host;
}
template __global__ void add_weight(int*);
