#include <cuda_runtime.h>

void start_storing(int* word);

int main() {
  int* word = nullptr;
  cudaMallocManaged(&word, sizeof(int));
  start_storing(word);
  *word = 2;
  return cudaDeviceSynchronize();
}
