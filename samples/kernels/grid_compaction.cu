// Keeps the primes of an array, in order, in one cooperative launch. Each block counts what it keeps; after the whole
// grid has synchronised, the counts of the blocks before it say where its output starts.
#include <cooperative_groups.h>

#include <cstdio>

namespace cg = cooperative_groups;

constexpr int kBlock = 128;

__device__ bool is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number > 1;
}

__global__ void keep_primes(const int* in, int count, int* block_counts, int* out, int* kept) {
  __shared__ int warp_counts[kBlock / 32];
  const int i = blockIdx.x * kBlock + threadIdx.x;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;

  const bool keep = i < count && is_prime(in[i]);
  const unsigned keepers = __ballot_sync(0xffffffff, keep);
  if (lane == 0) warp_counts[warp] = __popc(keepers);
  const int in_block = __syncthreads_count(keep);
  if (threadIdx.x == 0) block_counts[blockIdx.x] = in_block;
  cg::this_grid().sync();

  int position = __popc(keepers & ((1u << lane) - 1));
  for (int earlier = 0; earlier < warp; ++earlier) position += warp_counts[earlier];
  for (int earlier = 0; earlier < blockIdx.x; ++earlier) position += block_counts[earlier];
  if (keep) out[position] = in[i];
  if (i == count - 1) *kept = position + keep;
}

int main() {
  int count = 1000;
  const int blocks = (count + kBlock - 1) / kBlock;
  int *in, *block_counts, *out, *kept;
  cudaMallocManaged(&in, count * sizeof(int));
  cudaMallocManaged(&out, count * sizeof(int));
  cudaMallocManaged(&kept, sizeof(int));
  cudaMalloc(&block_counts, blocks * sizeof(int));
  for (int i = 0; i < count; ++i) in[i] = i;

  void* arguments[] = {&in, &count, &block_counts, &out, &kept};
  const cudaError_t launched = cudaLaunchCooperativeKernel((void*)keep_primes, blocks, kBlock, arguments);
  if (launched != cudaSuccess) {
    std::printf("%s\n", cudaGetErrorString(launched));
    return 1;
  }
  cudaDeviceSynchronize();

  std::printf("%d primes below %d: the 1st is %d, the 100th %d, the last %d\n", *kept, count, out[0], out[99],
              out[*kept - 1]);
  for (int* memory : {in, block_counts, out, kept}) cudaFree(memory);
}

// prints: 168 primes below 1000: the 1st is 2, the 100th 541, the last 997
