// Sums an array with cooperative groups: first in each warp-sized tile, then in each block, then across the grid.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>

namespace cg = cooperative_groups;

constexpr int kBlock = 256;

__global__ void sum(const int* values, int count, int* total) {
  __shared__ int tile_sums[kBlock / 32];
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<32> tile = cg::tiled_partition<32>(block);

  int own = 0;
  for (int i = grid.thread_rank(); i < count; i += grid.size()) own += values[i];
  const int tile_sum = cg::reduce(tile, own, cg::plus<int>());
  if (tile.thread_rank() == 0) tile_sums[tile.meta_group_rank()] = tile_sum;
  block.sync();

  if (tile.meta_group_rank() == 0) {
    const int part = tile.thread_rank() < tile.meta_group_size() ? tile_sums[tile.thread_rank()] : 0;
    const int block_sum = cg::reduce(tile, part, cg::plus<int>());
    if (tile.thread_rank() == 0) atomicAdd(total, block_sum);
  }
}

int main() {
  const int count = 10000;
  int *values, *total;
  cudaMallocManaged(&values, count * sizeof(int));
  cudaMallocManaged(&total, sizeof(int));
  for (int i = 0; i < count; ++i) values[i] = i + 1;
  *total = 0;

  sum<<<8, kBlock>>>(values, count, total);
  cudaDeviceSynchronize();
  std::printf("1 + ... + %d = %d\n", count, *total);
  cudaFree(values);
  cudaFree(total);
}

// prints: 1 + ... + 10000 = 50005000
