// Fills a table of squares. The grid is rounded up to whole blocks, and its spare threads do nothing.
#include <cstdio>

__global__ void squares(int* table, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) table[i] = i * i;
}

int main() {
  const int count = 1000;
  int* table;
  cudaMalloc(&table, count * sizeof(int));
  squares<<<(count + 255) / 256, 256>>>(table, count);
  int last;
  cudaMemcpy(&last, table + count - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("last square %d\n", last);
  cudaFree(table);
}

// prints: last square 998001
