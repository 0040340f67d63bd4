// What cudaDeviceReset destroys, and what outlasts it.
#include <cstdint>

#include "show.h"

__device__ int counter = 7;
__device__ int* where = &counter;
__device__ int zeros[1 << 16];
__constant__ int table[2] = {1, 2};
__managed__ int shared_count = 9;

__global__ void change() {
  ++*where;
  ++shared_count;
  zeros[50000] = 1;
}
__global__ void report(int* out) {
  out[0] = *where;
  out[1] = zeros[50000];
  out[2] = table[1];
}
__global__ void take_most_of_the_heap(int* out) { *out = malloc(5 << 20) != nullptr; }

int main() {
  static int host[1024];
  int *pooled, *out;
  size_t bytes;
  cudaGraph_t graph;
  cudaMemPool_t pool;
  std::uint64_t threshold = 12345;

  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
  change<<<1, 1>>>();
  cudaMemcpyToSymbol(table, host, sizeof table);
  cudaMallocAsync(&pooled, sizeof(int), nullptr);
  take_most_of_the_heap<<<1, 1>>>(pooled);
  cudaHostRegister(host, sizeof host, 0);
  cudaGraphCreate(&graph, 0);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
  cudaDeviceSynchronize();
  SHOW(cudaDeviceReset());

  cudaDeviceGetLimit(&bytes, cudaLimitStackSize);
  std::printf("stack %zu\n", bytes);
  cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize);
  std::printf("heap %zu\n", bytes);
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes));
  cudaMalloc(&out, 4 * sizeof(int));
  report<<<1, 1>>>(out);
  take_most_of_the_heap<<<1, 1>>>(out + 3);
  print("variables and heap", out, 4);
  std::printf("managed %d\n", shared_count);
  print("pool memory", pooled, 1);
  SHOW(cudaFree(pooled));
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
  std::printf("threshold %d\n", static_cast<int>(threshold));
  SHOW(cudaHostRegister(host, sizeof host, 0));
  SHOW(cudaGraphDestroy(graph));
}
