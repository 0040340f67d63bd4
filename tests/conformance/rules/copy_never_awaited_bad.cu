// expect: race
// why: nothing waits at the barrier that ends the copy, so it may still be reading when the other block writes its source.
#include <cuda/atomic>
#include <cuda/barrier>

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void refill(int4* source, int* flag) {
  __shared__ int4 tile;
  __shared__ cuda::barrier<cuda::thread_scope_block> landed;
  if (blockIdx.x == 0) {
    init(&landed, 1);
    cuda::memcpy_async(&tile, source, cuda::aligned_size_t<16>(16), landed);  // <- here
    Atomic(*flag).store(1, cuda::memory_order_release);
  } else {
    while (Atomic(*flag).load(cuda::memory_order_acquire) == 0) {}
    source->x = 1;  // <- here
  }
}

int main() {
  int4* memory;
  cudaMalloc(&memory, 2 * sizeof(int4));
  cudaMemset(memory, 0, 2 * sizeof(int4));
  refill<<<2, 1>>>(memory, &memory[1].x);
  cudaDeviceSynchronize();
}
