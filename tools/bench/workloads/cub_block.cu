// CUB's block-wide primitives: each block loads a tile, and stores its prefix sums less its greatest element.
#include <algorithm>

#include "workload.cuh"

constexpr int kCount = 1 << 22, kBlock = 128, kEach = 8, kTile = kBlock * kEach;

#ifdef __CUDACC__
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

struct Greater {
  __device__ int operator()(int a, int b) const { return max(a, b); }
};

__global__ void kernel(const int* in, int* out) {
  using Load = cub::BlockLoad<int, kBlock, kEach, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Reduce = cub::BlockReduce<int, kBlock>;
  using Scan = cub::BlockScan<int, kBlock>;
  using Store = cub::BlockStore<int, kBlock, kEach, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  __shared__ int greatest;

  int items[kEach];
  Load(storage.load).Load(in + blockIdx.x * kTile, items);
  __syncthreads();
  const int reduced = Reduce(storage.reduce).Reduce(items, Greater());
  if (threadIdx.x == 0) greatest = reduced;
  __syncthreads();
  Scan(storage.scan).InclusiveSum(items, items);
  for (int& item : items) item -= greatest;
  __syncthreads();
  Store(storage.store).Store(out + blockIdx.x * kTile, items);
}
void run(const int* in, int* out) { kernel<<<kCount / kTile, kBlock>>>(in, out); }
#else
void run(const int* in, int* out) {
#pragma omp parallel for
  for (int first = 0; first < kCount; first += kTile) {
    int sum = -*std::max_element(in + first, in + first + kTile);
    for (int i = first; i < first + kTile; ++i) out[i] = sum += in[i];
  }
}
#endif

int main() {
  int *in = filled<int>(kCount, 100000), *out = filled<int>(kCount, 1);
  measure(out, kCount, [&] { run(in, out); });
}
