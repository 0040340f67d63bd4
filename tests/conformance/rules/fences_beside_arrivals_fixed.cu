// expect: clean
// why: the read comes after the wait.
#include <cuda/barrier>

__global__ void pass_on(int* data) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  if (threadIdx.x == 0) data[0] = 1;
  __threadfence();
  auto token = barrier.arrive();
  __threadfence();
  barrier.wait(std::move(token));
  if (threadIdx.x == 63) data[1] = data[0];
}

int main() {
  int* data;
  cudaMalloc(&data, 2 * sizeof(int));
  cudaMemset(data, 0, 2 * sizeof(int));
  pass_on<<<1, 64>>>(data);
  cudaDeviceSynchronize();
}
