// expect: race
// why: thread 32 has read the first warp's addition, but nothing orders the later one before its plain read.
#include <cuda/atomic>

__global__ void count(int* counter, int* out) {
  if (threadIdx.x == 0) atomicAdd(counter, 1);
  if (threadIdx.x < 32) return;
  if (threadIdx.x == 32) {
    while (cuda::atomic_ref<int, cuda::thread_scope_device>(*counter).load(cuda::memory_order_relaxed) == 0) {}
  }
  __ballot_sync(~0U, 1);  // waits, and orders no memory
  if (threadIdx.x == 33) atomicAdd(counter, 1);  // <- here
  __ballot_sync(~0U, 1);
  if (threadIdx.x == 32) *out = *counter;  // <- here
}

int main() {
  int* numbers;
  cudaMalloc(&numbers, 2 * sizeof(int));
  cudaMemset(numbers, 0, 2 * sizeof(int));
  count<<<1, 64>>>(numbers, numbers + 1);
  cudaDeviceSynchronize();
}
