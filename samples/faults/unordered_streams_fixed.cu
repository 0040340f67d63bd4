// One stream fills a buffer and another sums it. An event makes the second wait for the first.
#include <cstdio>

__global__ void produce(int* buffer) {
  buffer[threadIdx.x] = threadIdx.x;
}

__global__ void consume(const int* buffer, int* sum) {
  atomicAdd(sum, buffer[threadIdx.x]);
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
  cudaEvent_t produced;
  cudaEventCreate(&produced);
  cudaEventRecord(produced, producer);
  cudaStreamWaitEvent(consumer, produced);
  consume<<<1, 128, 0, consumer>>>(buffer, sum);

  cudaDeviceSynchronize();
  std::printf("sum %d\n", *sum);
  cudaFree(buffer);
  cudaFree(sum);
}

// prints: sum 8128
