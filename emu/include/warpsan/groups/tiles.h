// thread_block_tile: consecutive threads of a block, whose number is a power of two known at compile time.
#pragma once

#include <warpsan/groups/lanes.h>

namespace cooperative_groups {
namespace details {

template <unsigned Size>
class LaneTile : public Lanes<LaneTile<Size>> {
 public:
  template <class T>
  __device__ T shfl(T value, int rank) const {
    return details::shuffle(WarpOp::shuffle_index, this->members_, value, rank, Size);
  }
  template <class T>
  __device__ T shfl_up(T value, unsigned delta) const {
    return details::shuffle(WarpOp::shuffle_up, this->members_, value, delta, Size);
  }
  template <class T>
  __device__ T shfl_down(T value, unsigned delta) const {
    return details::shuffle(WarpOp::shuffle_down, this->members_, value, delta, Size);
  }
  template <class T>
  __device__ T shfl_xor(T value, unsigned lane_mask) const {
    return details::shuffle(WarpOp::shuffle_xor, this->members_, value, lane_mask, Size);
  }

 protected:
  __device__ LaneTile(unsigned part, unsigned parts) : Lanes<LaneTile>(tile_lanes(Size), part, parts) {}

 private:
  friend class Lanes<LaneTile>;
  static __device__ unsigned to_ranks(unsigned lanes) { return lanes >> (lane() & ~(Size - 1)); }
};

// One slot for each warp of the block.
template <unsigned bytes>
__device__ unsigned char* warp_slots() {
  __shared__ unsigned char slots[32 * bytes];
  return slots;
}

// Publishes each warp's `value`, taken from its lane `source`, and folds those of the tile's warps `first` to `last`.
// Warps can meet only at a barrier, so unlike a shuffle this orders the tile's memory accesses.
template <class T, class Operation>
__device__ T fold_warps(unsigned size, T value, unsigned source, unsigned first, unsigned last, Operation&& operation) {
  unsigned char* const slots = warp_slots<sizeof(T)>() + (rank_in_block() & ~(size - 1)) / 32 * sizeof(T);
  if (lane() == source) __builtin_memcpy(slots + rank_in_block() % size / 32 * sizeof(T), &value, sizeof(T));
  sync_warps(size);
  T total = value;
  __builtin_memcpy(&total, slots + first * sizeof(T), sizeof(T));
  for (unsigned warp = first + 1; warp <= last; ++warp) {
    __builtin_memcpy(&value, slots + warp * sizeof(T), sizeof(T));
    total = operation(total, value);
  }
  sync_warps(size);
  return total;
}

template <unsigned Size>
class WarpTile : public Part {
 public:
  static __device__ void sync() { sync_warps(Size); }
  template <class T>
  static __device__ T shfl(T value, unsigned rank) {
    const unsigned warp = rank % Size / 32;
    return details::fold_warps(Size, value, rank % 32, warp, warp, [](T first, T) { return first; });
  }
  static __device__ int any(int predicate) {
    return fold_warps(Size, __any_sync(~0U, predicate), 0, 0, Size / 32 - 1, [](int a, int b) { return a | b; });
  }
  static __device__ int all(int predicate) { return !any(!predicate); }

 protected:
  __device__ WarpTile(unsigned part, unsigned parts) : Part(Kind::warps, Size, part, parts) {}
};

template <unsigned Size>
using Tile = typename std::conditional<Size <= 32, LaneTile<Size>, WarpTile<Size>>::type;

}  // namespace details

// Naming the parent only helps NVIDIA's code generator, so such a tile is the plain one under another name.
template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size> {
  friend struct details::Access;
  __device__ thread_block_tile(unsigned part, unsigned parts) : thread_block_tile<Size>(part, parts) {}
};

template <unsigned Size>
class thread_block_tile<Size, void> : public details::Tile<Size> {
  static_assert(Size != 0 && (Size & (Size - 1)) == 0 && Size <= 1024, "a tile's size is a power of two up to 1024");

 public:
  static __device__ unsigned thread_rank() { return details::rank_in_block() % Size; }
  static __device__ constexpr unsigned num_threads() { return Size; }
  static __device__ constexpr unsigned size() { return Size; }

 protected:
  friend struct details::Access;
  __device__ thread_block_tile(unsigned part, unsigned parts) : details::Tile<Size>(part, parts) {}
};

__device__ inline thread_block_tile<1> this_thread() { return details::Access::make<thread_block_tile<1>>(0, 1); }

}  // namespace cooperative_groups
