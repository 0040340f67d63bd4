// thread_group, which can stand for a group of any kind, and tools for the kinds that derive from it.
#pragma once

#include <warpsan/device/builtin_variables.h>
#include <warpsan/device/clusters.h>
#include <warpsan/device/integer_intrinsics.h>
#include <warpsan/device/synchronization.h>
#include <warpsan/device/warp.h>

#include <type_traits>

namespace cooperative_groups {
namespace details {

using warpsan::WarpOp;

template <class T>
using Value = typename std::decay<T>::type;

enum class Kind : unsigned char { lanes, warps, block, cluster, grid };

__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline unsigned long long volume_of(dim3 size) { return 1ULL * size.x * size.y * size.z; }
__device__ inline unsigned long long rank_of(dim3 index, dim3 size) {
  return (1ULL * index.z * size.y + index.y) * size.x + index.x;
}
__device__ inline unsigned long long block_count() { return volume_of(gridDim); }
__device__ inline unsigned long long block_rank() { return rank_of(blockIdx, gridDim); }
__device__ inline unsigned cluster_size() { return __clusterSizeInBlocks() * block_size(); }
__device__ inline unsigned rank_in_cluster() { return __clusterRelativeBlockRank() * block_size() + rank_in_block(); }
__device__ inline unsigned lane() { return rank_in_block() % 32; }
__device__ inline unsigned rank_among(unsigned lanes) { return __popc(lanes & ((1U << lane()) - 1)); }

// The lanes of the caller's tile, for a power of two up to 32.
__device__ inline unsigned tile_lanes(unsigned size) { return ~0U >> (32 - size) << (lane() & ~(size - 1)); }

// Each tile of each size has a barrier of its own, above the 16 that a program can name.
__device__ inline void sync_warps(unsigned size) {
  __warpsan_barrier(warpsan::BarrierOp::sync, 0, 16 + (1024 + rank_in_block()) / size, size);
}

__device__ inline void sync_cluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}

// Shuffles a value of any type, a piece at a time. No piece spans two members' alignment, so that unwritten padding
// spoils as little as it can.
template <class T>
__device__ T shuffle(WarpOp op, unsigned lanes, T value, unsigned selector, unsigned width) {
  constexpr int piece_bytes = alignof(T) < 8 ? alignof(T) : 8;
  char* const bytes = reinterpret_cast<char*>(__builtin_addressof(value));
#pragma unroll
  for (unsigned offset = 0; offset < sizeof(T); offset += piece_bytes) {
    typename warpsan::device::UnsignedOfSize<piece_bytes>::type piece;
    __builtin_memcpy(&piece, bytes + offset, piece_bytes);
    piece = warpsan::device::shuffle(op, lanes, piece, selector, width);
    __builtin_memcpy(bytes + offset, &piece, piece_bytes);
  }
  return value;
}

// Gives the partition functions and algorithms what groups keep from users.
struct Access {
  template <class Group, class... Arguments>
  static __device__ Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  template <class Group>
  static __device__ Kind kind(const Group& group) {
    return group.kind_;
  }
  template <class Group>
  static __device__ unsigned lanes(const Group& group) {
    return group.members_;
  }
};

}  // namespace details

class thread_group {
 public:
  __device__ void sync() const {
    switch (kind_) {
      case details::Kind::lanes: return __syncwarp(members_);
      case details::Kind::warps: return details::sync_warps(members_);
      case details::Kind::block: return __syncthreads();
      case details::Kind::cluster: return details::sync_cluster();
      case details::Kind::grid: return __warpsan_grid_sync();
    }
  }

  __device__ unsigned long long num_threads() const {
    if (kind_ == details::Kind::lanes) return __popc(members_);
    if (kind_ == details::Kind::warps) return members_;
    if (kind_ == details::Kind::cluster) return details::cluster_size();
    return details::block_size() * (kind_ == details::Kind::grid ? details::block_count() : 1);
  }
  __device__ unsigned long long size() const { return num_threads(); }

  __device__ unsigned long long thread_rank() const {
    if (kind_ == details::Kind::lanes) return details::rank_among(members_);
    if (kind_ == details::Kind::warps) return details::rank_in_block() % members_;
    if (kind_ == details::Kind::cluster) return details::rank_in_cluster();
    return details::rank_in_block() +
           (kind_ == details::Kind::grid ? details::block_rank() * details::block_size() : 0);
  }

 protected:
  friend struct details::Access;
  __device__ explicit thread_group(details::Kind kind, unsigned members = 0) : kind_(kind), members_(members) {}

  details::Kind kind_;
  unsigned members_;  // the mask of a group of lanes, or the size of a tile of several warps
};

}  // namespace cooperative_groups
