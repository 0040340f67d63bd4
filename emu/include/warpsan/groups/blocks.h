// The groups that a launch defines: a block, a cluster and the grid.
#pragma once

#include <warpsan/groups/thread_group.h>

namespace cooperative_groups {
namespace details {

__device__ inline dim3 threads_in(dim3 blocks) {
  return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
}
// Among the threads of a group in which the caller's block has this index.
__device__ inline dim3 thread_index_among(dim3 block) {
  return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z};
}

// A barrier in two steps. Threads meet at the wait, which orders only what they did before their arrivals.
template <class Group>
struct SplitBarrier {
  struct arrival_token {};
  static __device__ arrival_token barrier_arrive() {
    __warpsan_split_barrier(warpsan::SplitOp::group_arrive, nullptr, 0, warpsan::Order::release);
    return {};
  }
  static __device__ void barrier_wait(arrival_token&& = {}) {
    __warpsan_split_barrier(warpsan::SplitOp::group_wait, nullptr, 0, warpsan::Order::acquire);
    Group::sync();
  }

 private:
  friend Group;
  SplitBarrier() = default;
};

}  // namespace details

class thread_block : public thread_group, public details::SplitBarrier<thread_block> {
 public:
  static __device__ void sync() { __syncthreads(); }
  static __device__ unsigned thread_rank() { return details::rank_in_block(); }
  static __device__ unsigned num_threads() { return details::block_size(); }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 dim_threads() { return blockDim; }
  static __device__ dim3 group_dim() { return blockDim; }

 private:
  friend struct details::Access;
  __device__ thread_block() : thread_group(details::Kind::block) {}
};

// In a launch without clusters, each block is a cluster by itself.
class cluster_group : public thread_group {
 public:
  struct arrival_token {};
  static __device__ arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  static __device__ void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }
  static __device__ void sync() { details::sync_cluster(); }
  static __device__ unsigned thread_rank() { return details::rank_in_cluster(); }
  static __device__ unsigned num_threads() { return details::cluster_size(); }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static __device__ unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static __device__ dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static __device__ dim3 thread_index() { return details::thread_index_among(block_index()); }
  static __device__ dim3 dim_blocks() { return __clusterDim(); }
  static __device__ dim3 dim_threads() { return details::threads_in(dim_blocks()); }
  static __device__ unsigned query_shared_rank(const void* address) { return __cluster_query_shared_rank(address); }
  template <class T>
  static __device__ T* map_shared_rank(T* address, int rank) {
    return static_cast<T*>(__cluster_map_shared_rank(const_cast<typename std::remove_cv<T>::type*>(address), rank));
  }

 private:
  friend struct details::Access;
  __device__ cluster_group() : thread_group(details::Kind::cluster) {}
};

class grid_group : public thread_group, public details::SplitBarrier<grid_group> {
 public:
  static __device__ bool is_valid() { return __warpsan_register(warpsan::Register::cooperative) != 0; }
  static __device__ void sync() { __warpsan_grid_sync(); }
  static __device__ unsigned long long thread_rank() {
    return block_rank() * details::block_size() + details::rank_in_block();
  }
  static __device__ unsigned long long num_threads() { return num_blocks() * details::block_size(); }
  static __device__ unsigned long long size() { return num_threads(); }
  static __device__ unsigned long long block_rank() { return details::block_rank(); }
  static __device__ unsigned long long num_blocks() { return details::block_count(); }
  static __device__ unsigned long long cluster_rank() { return details::rank_of(cluster_index(), dim_clusters()); }
  static __device__ unsigned long long num_clusters() { return details::volume_of(dim_clusters()); }
  static __device__ dim3 block_index() { return blockIdx; }
  static __device__ dim3 cluster_index() { return __clusterIdx(); }
  static __device__ dim3 dim_blocks() { return gridDim; }
  static __device__ dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static __device__ dim3 group_dim() { return gridDim; }
  static __device__ dim3 dim_threads() { return details::threads_in(gridDim); }
  static __device__ dim3 thread_index() { return details::thread_index_among(blockIdx); }

 private:
  friend struct details::Access;
  __device__ grid_group() : thread_group(details::Kind::grid) {}
};

// Older GPUs need the program to lend memory to large tiles. Here, tiles bring their own.
template <unsigned max_block_size = 1024>
struct block_tile_memory {};

__device__ inline thread_block this_thread_block() { return details::Access::make<thread_block>(); }
template <unsigned max_block_size>
__device__ thread_block this_thread_block(block_tile_memory<max_block_size>&) {
  return this_thread_block();
}
__device__ inline cluster_group this_cluster() { return details::Access::make<cluster_group>(); }
__device__ inline grid_group this_grid() { return details::Access::make<grid_group>(); }

}  // namespace cooperative_groups
