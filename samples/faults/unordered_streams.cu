// One stream fills a buffer and another sums it, with nothing to make the second wait for the first.
#include <cstdio>

__global__ void produce(int* buffer) {
  buffer[threadIdx.x] = threadIdx.x;  // fault: race
}

__global__ void consume(const int* buffer, int* sum) {
  atomicAdd(sum, buffer[threadIdx.x]);  // fault: race
}

int main() {
  int* buffer;
  int* sum;
  cudaMalloc(&buffer, 128 * sizeof(int));
  cudaMallocManaged(&sum, sizeof(int));
  *sum = 0;
  cudaStream_t producer, consumer;
  cudaStreamCreate(&producer);
  cudaStreamCreate(&consumer);

  produce<<<1, 128, 0, producer>>>(buffer);
  consume<<<1, 128, 0, consumer>>>(buffer, sum);

  cudaDeviceSynchronize();
  std::printf("sum %d\n", *sum);
  cudaFree(buffer);
  cudaFree(sum);
}
