// expect: race
// why: thread 32 reads the value only after its release, so nothing puts the write before the plain read.
#include <cuda/atomic>

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void pass_on(int* value, int* flag, int* readers, int* out) {
  if (threadIdx.x == 0) Atomic(*value).store(1, cuda::memory_order_relaxed);  // <- here
  if (threadIdx.x == 32) {
    Atomic(*flag).store(1, cuda::memory_order_release);
  }
  if (threadIdx.x >= 32 && threadIdx.x < 64) {
    while (Atomic(*value).load(cuda::memory_order_relaxed) == 0) {}
    atomicAdd(readers, 1);
  }
  if (threadIdx.x == 64) {
    while (Atomic(*readers).load(cuda::memory_order_relaxed) < 32) {}
    while (Atomic(*flag).load(cuda::memory_order_acquire) == 0) {}
    *out = *value;  // <- here
  }
}

int main() {
  int* numbers;
  cudaMalloc(&numbers, 4 * sizeof(int));
  cudaMemset(numbers, 0, 4 * sizeof(int));
  pass_on<<<1, 96>>>(numbers, numbers + 1, numbers + 2, numbers + 3);
  cudaDeviceSynchronize();
}
