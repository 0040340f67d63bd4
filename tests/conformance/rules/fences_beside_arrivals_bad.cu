// expect: race
// why: an arrival acquires nothing, so the fence after it has nothing to pick up. Only the wait orders the read.
#include <cuda/barrier>

__global__ void pass_on(int* data) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  if (threadIdx.x == 0) data[0] = 1;  // <- here
  __threadfence();
  auto token = barrier.arrive();
  __threadfence();
  if (threadIdx.x == 63) data[1] = data[0];  // <- here
  barrier.wait(std::move(token));
}

int main() {
  int* data;
  cudaMalloc(&data, 2 * sizeof(int));
  cudaMemset(data, 0, 2 * sizeof(int));
  pass_on<<<1, 64>>>(data);
  cudaDeviceSynchronize();
}
