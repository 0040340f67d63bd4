// Reverses an array through shared memory, reading the tile before other warps have filled it.
#include <cstdio>

constexpr int kCount = 64;

__global__ void reverse(int* data) {
  __shared__ int tile[kCount];
  tile[threadIdx.x] = data[threadIdx.x];               // fault: race
  data[threadIdx.x] = tile[kCount - 1 - threadIdx.x];  // fault: race
}

int main() {
  int* data;
  cudaMallocManaged(&data, kCount * sizeof(int));
  for (int i = 0; i < kCount; ++i) data[i] = i;
  reverse<<<1, kCount>>>(data);
  cudaDeviceSynchronize();
  std::printf("first %d, last %d\n", data[0], data[kCount - 1]);
  cudaFree(data);
}
