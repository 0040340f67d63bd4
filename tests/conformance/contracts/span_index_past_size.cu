// expect: assertion
// why: the index is inside the allocation, but not inside the span.
// says: out of bounds
#include <cuda/std/span>
__global__ void fill(cuda::std::span<int> half) {
  half[threadIdx.x] = 1;  // <- here
}
int main() {
  int* items;
  cudaMalloc(&items, 8 * sizeof(int));
  fill<<<1, 5>>>({items, 4});
  cudaDeviceSynchronize();
}
