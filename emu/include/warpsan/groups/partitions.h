// The functions that split a group.
#pragma once

#include <warpsan/groups/tiles.h>

namespace cooperative_groups {

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return details::Access::make<thread_block_tile<Size, Parent>>(parent.thread_rank() / Size,
                                                                (parent.size() + Size - 1) / Size);
}

namespace details {

// A size given at run time must be a power of two up to 32. A GPU traps on any other.
__device__ inline coalesced_group split_lanes(unsigned lanes, unsigned size) {
  if (__popc(size) != 1 || size > 32) __trap();
  const unsigned part = rank_among(lanes) / size;
  const unsigned from_first = drop_lowest(lanes, part * size);
  return Access::make<coalesced_group>(from_first ^ drop_lowest(from_first, size), part,
                                       (__popc(lanes) + size - 1) / size);
}

}  // namespace details

__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  return details::split_lanes(details::Access::lanes(parent), size);
}

__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (details::Access::kind(parent) == details::Kind::lanes)
    return details::split_lanes(details::Access::lanes(parent), size);
  const unsigned from_this_warp = details::block_size() - (details::rank_in_block() & ~31U);
  return details::split_lanes(from_this_warp < 32 ? (1U << from_this_warp) - 1 : ~0U, size);
}

// Parts are numbered in the order of their first members.
template <class Group, class Label>
__device__ coalesced_group labeled_partition(const details::Lanes<Group>& parent, Label label) {
  const unsigned lanes = details::Access::lanes(parent);
  const unsigned same = warpsan::device::collective(details::WarpOp::match_any, lanes, warpsan::device::to_bits(label));
  const unsigned leaders = __ballot_sync(lanes, details::rank_among(same) == 0);
  return details::Access::make<coalesced_group>(same, __popc(leaders & ((same & -same) - 1)), __popc(leaders));
}

template <class Group>
__device__ coalesced_group binary_partition(const details::Lanes<Group>& parent, bool predicate) {
  const unsigned lanes = details::Access::lanes(parent);
  const unsigned chosen = __ballot_sync(lanes, predicate);
  const bool split = chosen != 0 && chosen != lanes;
  return details::Access::make<coalesced_group>(predicate ? chosen : lanes ^ chosen, split && predicate, split ? 2 : 1);
}

// A program may spell out a tile's size.
template <unsigned Size, class Parent, class Label>
__device__ coalesced_group labeled_partition(const thread_block_tile<Size, Parent>& parent, Label label) {
  return labeled_partition<details::LaneTile<Size>>(parent, label);
}
template <unsigned Size, class Parent>
__device__ coalesced_group binary_partition(const thread_block_tile<Size, Parent>& parent, bool predicate) {
  return binary_partition<details::LaneTile<Size>>(parent, predicate);
}

}  // namespace cooperative_groups
