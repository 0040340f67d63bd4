#include <omp.h>

__managed__ int words[3];

__global__ void fill(int index) { words[index] = index + 1; }

int main() {
#pragma omp parallel num_threads(3)
  {
    fill<<<1, 1, 0, cudaStreamPerThread>>>(omp_get_thread_num());
    cudaStreamSynchronize(cudaStreamPerThread);
  }
  printf("%d %d %d\n", words[0], words[1], words[2]);
}
