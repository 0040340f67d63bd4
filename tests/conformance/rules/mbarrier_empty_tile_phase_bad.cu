// expect: deadlock
// why: the parity is flipped for an empty tile, although nobody arrives and the mbarrier stays in its phase. On the next real tile, the last loader to arrive waits for a phase that never ends.
// not in lock step: the loaders then all wait for ever, and none goes on to the read that races.
// says: phase|parity
#include <cstdio>

constexpr int kTiles = 4, kWidth = 32, kBlock = 64;

__device__ void wait_for(unsigned bar, unsigned parity) {
  unsigned done = 0;
  while (!done)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(bar), "r"(parity) : "memory");
}

__global__ void sparse_sum(const int* in, unsigned used_tiles, int* total) {
  __shared__ int stage[kWidth];
  __shared__ unsigned long long filled;
  unsigned bar = (unsigned)__cvta_generic_to_shared(&filled), parity = 0;
  int t = threadIdx.x, sum = 0;
  if (t == 0) asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(bar), "r"(kWidth) : "memory");
  __syncthreads();
  for (int tile = 0; tile < kTiles; ++tile) {
    if (used_tiles >> tile & 1) {
      if (t < kWidth) {
        stage[t] = in[tile * kWidth + t];  // also: race
        asm volatile("{ .reg .b64 s; mbarrier.arrive.shared::cta.b64 s, [%0]; }" ::"r"(bar) : "memory");
      }
      wait_for(bar, parity);  // <- here
      sum += stage[(t + 1) % kWidth];
    }
    parity ^= 1;
    __syncthreads();
  }
  atomicAdd(total, sum);
}

int main() {
  int h[kTiles * kWidth], *in, *total, result;
  for (int i = 0; i < kTiles * kWidth; ++i) h[i] = i;
  cudaMalloc(&in, sizeof h);
  cudaMalloc(&total, sizeof(int));
  cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
  cudaMemset(total, 0, sizeof(int));
  sparse_sum<<<1, kBlock>>>(in, 0b1101, total);
  cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%d\n", result);
  cudaFree(in);
  cudaFree(total);
  return 0;
}
