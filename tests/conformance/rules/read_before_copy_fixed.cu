// expect: clean
// why: the warp barrier orders the read of the source, and the phase orders the copy.
#include <cuda/barrier>

__global__ void refill(int* data, int* out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int staged;
  if (threadIdx.x == 0) init(&barrier, 1);
  __syncthreads();
  if (threadIdx.x == 0) *out = *data;
  __syncwarp(3);
  if (threadIdx.x == 0) cuda::memcpy_async(&staged, data, sizeof staged, barrier);
  __ballot_sync(3, 1);  // waits, and orders no memory
  if (threadIdx.x == 1) {
    barrier.arrive_and_wait();
    *data = staged + 1;
  }
}

int main() {
  int* numbers;
  cudaMalloc(&numbers, 2 * sizeof(int));
  cudaMemset(numbers, 0, 2 * sizeof(int));
  refill<<<1, 2>>>(numbers, numbers + 1);
  cudaDeviceSynchronize();
}
