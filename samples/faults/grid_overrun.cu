// Fills a table of squares. The grid is rounded up to whole blocks, and its spare threads write past the end.
#include <cstdio>

__global__ void squares(int* table) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  table[i] = i * i;  // fault: out-of-bounds
}

int main() {
  const int count = 1000;
  int* table;
  cudaMalloc(&table, count * sizeof(int));
  squares<<<(count + 255) / 256, 256>>>(table);
  int last;
  cudaMemcpy(&last, table + count - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("last square %d\n", last);
  cudaFree(table);
}
