// expect: clean
// why: the copy has ended before the release that lets the other block write its source.
#include <cuda/atomic>
#include <cuda/barrier>

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void refill(int4* source, int* flag) {
  __shared__ int4 tile;
  __shared__ cuda::barrier<cuda::thread_scope_block> landed;
  if (blockIdx.x == 0) {
    init(&landed, 1);
    cuda::memcpy_async(&tile, source, cuda::aligned_size_t<16>(16), landed);
    landed.arrive_and_wait();
    Atomic(*flag).store(1, cuda::memory_order_release);
  } else {
    while (Atomic(*flag).load(cuda::memory_order_acquire) == 0) {}
    source->x = 1;
  }
}

int main() {
  int4* memory;
  cudaMalloc(&memory, 2 * sizeof(int4));
  cudaMemset(memory, 0, 2 * sizeof(int4));
  refill<<<2, 1>>>(memory, &memory[1].x);
  cudaDeviceSynchronize();
}
