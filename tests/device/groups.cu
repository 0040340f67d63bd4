// Warp primitives and cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/atomic>

#include "record.cuh"

namespace cg = cooperative_groups;

struct Mixed {
  char tag;
  double weight;
  short count;
};

__device__ int scrambled() { return int(thread_number() * 37 % 101) - 50; }

__global__ void warp_primitives(Row* row) {
  const int v = scrambled();
  int same;
  EXACT(__shfl_sync(~0U, v, -3)), EXACT(__shfl_sync(~0U, v, 11, 8)), EXACT(__shfl_up_sync(~0U, v, 3, 8));
  EXACT(__shfl_down_sync(~0U, v * 0.1, 5, 16)), EXACT(__shfl_xor_sync(~0U, v, 12, 8));
  EXACT(__shfl_down_sync(~0U, v, 33)), EXACT(__shfl_xor_sync(~0U, v, 33));
  EXACT(__ballot_sync(~0U, v > 0)), EXACT(__all_sync(~0U, v != 24)), EXACT(__any_sync(~0U, v == 24));
  EXACT(__uni_sync(~0U, v == 24)), EXACT(__match_any_sync(~0U, v / 20 * 0.5f));
  EXACT(__match_all_sync(~0U, threadIdx.x / 40, &same)), EXACT(same);
  EXACT(__reduce_min_sync(~0U, v)), EXACT(__reduce_min_sync(~0U, unsigned(v))), EXACT(__reduce_xor_sync(~0U, v));
  EXACT(__syncthreads_count(v > 0)), EXACT(__syncthreads_and(v) != 0), EXACT(__syncthreads_or(v > 49) != 0);
}

template <class Group>
__device__ void collectives(Row*& row, const Group& group) {
  const int v = scrambled();
  EXACT(unsigned(group.thread_rank())), EXACT(unsigned(group.size()));
  EXACT(group.shfl(v, 1 % group.size()));
  EXACT(group.any(v > 48) != 0), EXACT(group.all(v > -48) != 0);
  EXACT(cg::reduce(group, v, cg::plus<int>())), EXACT(cg::reduce(group, v * 0.25f, cg::greater<float>()));
  EXACT(cg::reduce(group, v, [](int a, int b) { return a ^ b; }));
  EXACT(cg::inclusive_scan(group, v)), EXACT(cg::exclusive_scan(group, v));
  EXACT(cg::inclusive_scan(group, v, cg::less<int>()));
}

template <class Group>
__device__ void lane_collectives(Row*& row, const Group& group) {
  const int v = scrambled();
  int same;
  collectives(row, group);
  EXACT(group.shfl_up(v, 2)), EXACT(group.shfl_down(v, 3)), EXACT(group.ballot(v > 0));
  EXACT(group.shfl(Mixed{1, v * 0.5, 3}, 0).weight), EXACT(group.match_any(v / 30)), EXACT(group.match_all(1, same));
}

#define PART(group) EXACT(unsigned(group.meta_group_rank())), EXACT(unsigned(group.meta_group_size()))

__global__ void small_groups(Row* row) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto eight = cg::tiled_partition<8>(warp);
  const cg::coalesced_group labelled = cg::labeled_partition(warp, threadIdx.x % 3);
  const cg::coalesced_group half = cg::binary_partition(eight, scrambled() > 0);
  const cg::coalesced_group four = cg::tiled_partition(labelled, 4);
  PART(warp), PART(eight), PART(labelled), PART(half), PART(four);
  lane_collectives(row, eight);
  lane_collectives(row, labelled);
  EXACT(unsigned(half.thread_rank())), EXACT(unsigned(four.thread_rank())), EXACT(unsigned(four.size()));
  EXACT(eight.shfl_xor(scrambled(), 5)), EXACT(cg::reduce(warp, scrambled() * 0.1f, cg::plus<float>()));
  EXACT(cg::invoke_one_broadcast(eight, [] { return 7; }));

  const cg::thread_group any_kind = cg::tiled_partition(block, 16);
  any_kind.sync();
  EXACT(any_kind.thread_rank()), EXACT(any_kind.size());
}

__global__ void large_tiles(Row* row) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  PART(tile);
  collectives(row, tile);
}

__device__ int exchanged[max_threads];
__device__ cuda::atomic<int, cuda::thread_scope_device> total;

__global__ void whole_grid(Row* row) {
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  exchanged[grid.thread_rank()] = scrambled();
  cg::reduce_update_async(cg::tiled_partition<16>(block), total, scrambled(), cg::plus<int>());
  grid.sync();
  EXACT(grid.is_valid()), EXACT(grid.block_rank()), EXACT(grid.size()), EXACT(total.load());

  __shared__ int tile[32];
  cg::memcpy_async(block, tile, exchanged + (1 - blockIdx.x) * 32, sizeof tile);
  cg::wait(block);
  EXACT(tile[31 - block.thread_rank()]);

  __shared__ int next_slot;
  cg::invoke_one(block, [&] { next_slot = 100; });
  block.sync();
  cuda::atomic_ref<int, cuda::thread_scope_block> slots(next_slot);
  EXACT(cg::exclusive_scan_update(cg::tiled_partition<32>(block), slots, 3));
}

int main() {
  RUN(warp_primitives, 64);
  RUN(small_groups, dim3(16, 4));
  RUN(large_tiles, 128);
  RUN(whole_grid, dim3(8, 4), 2);
}
