// A bitonic sort. Steps whose partners lie in one block run in shared memory; each wider step is a launch of its own.
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

constexpr unsigned kBlock = 256;

__device__ void order_pair(unsigned& first, unsigned& second, bool ascending) {
  const unsigned low = min(first, second), high = max(first, second);
  first = ascending ? low : high;
  second = ascending ? high : low;
}

__global__ void wide_step(unsigned* keys, unsigned run, unsigned distance) {
  const unsigned i = blockIdx.x * kBlock + threadIdx.x;
  if ((i & distance) == 0) order_pair(keys[i], keys[i + distance], (i & run) == 0);
}

__global__ void narrow_steps(unsigned* keys, unsigned run, unsigned distance) {
  __shared__ unsigned tile[kBlock];
  const unsigned t = threadIdx.x, i = blockIdx.x * kBlock + t;
  tile[t] = keys[i];
  __syncthreads();
  for (; distance > 0; distance /= 2) {
    if ((t & distance) == 0) order_pair(tile[t], tile[t + distance], (i & run) == 0);
    __syncthreads();
  }
  keys[i] = tile[t];
}

int main() {
  const unsigned count = 4096;
  std::vector<unsigned> expected(count);
  std::generate(expected.begin(), expected.end(), std::mt19937(1));

  unsigned* keys;
  cudaMallocManaged(&keys, count * sizeof(unsigned));
  std::copy(expected.begin(), expected.end(), keys);
  for (unsigned run = 2; run <= count; run *= 2) {
    unsigned distance = run / 2;
    for (; distance >= kBlock; distance /= 2) wide_step<<<count / kBlock, kBlock>>>(keys, run, distance);
    narrow_steps<<<count / kBlock, kBlock>>>(keys, run, distance);
  }
  cudaDeviceSynchronize();

  std::sort(expected.begin(), expected.end());
  const bool right = std::equal(expected.begin(), expected.end(), keys);
  std::printf("%u keys %s\n", count, right ? "sorted" : "NOT sorted");
  cudaFree(keys);
  return !right;
}

// prints: 4096 keys sorted
