// coalesced_group: any set of lanes of one warp. Its ranks, and the bits of its masks, count members only.
#pragma once

#include <warpsan/groups/thread_group.h>

namespace cooperative_groups {
namespace details {

// A group that is one part of a partition.
class Part : public thread_group {
 public:
  __device__ unsigned meta_group_rank() const { return part_; }
  __device__ unsigned meta_group_size() const { return parts_; }

 protected:
  __device__ Part(Kind kind, unsigned members, unsigned part, unsigned parts)
      : thread_group(kind, members), part_(part), parts_(parts) {}

 private:
  unsigned part_, parts_;
};

// What tiles within a warp and coalesced groups share. `Group::to_ranks` turns a mask of lanes into one of ranks.
template <class Group>
class Lanes : public Part {
 public:
  __device__ void sync() const { __syncwarp(members_); }
  __device__ int any(int predicate) const { return __any_sync(members_, predicate); }
  __device__ int all(int predicate) const { return __all_sync(members_, predicate); }
  __device__ unsigned ballot(int predicate) const { return ranks(__ballot_sync(members_, predicate)); }
  template <class T>
  __device__ unsigned match_any(T value) const {
    return ranks(warpsan::device::collective(WarpOp::match_any, members_, warpsan::device::to_bits(value)));
  }
  template <class T>
  __device__ unsigned match_all(T value, int& all_equal) const {
    const unsigned lanes = warpsan::device::collective(WarpOp::match_all, members_, warpsan::device::to_bits(value));
    all_equal = lanes != 0;
    return ranks(lanes);
  }

 private:
  friend Group;
  __device__ Lanes(unsigned lanes, unsigned part, unsigned parts) : Part(Kind::lanes, lanes, part, parts) {}

  __device__ unsigned ranks(unsigned lanes) const { return static_cast<const Group*>(this)->to_ranks(lanes); }
};

// `lanes` without its lowest `count` members.
__device__ inline unsigned drop_lowest(unsigned lanes, unsigned count) {
  for (; count != 0 && lanes != 0; --count) lanes &= lanes - 1;
  return lanes;
}

}  // namespace details

class coalesced_group : public details::Lanes<coalesced_group> {
 public:
  __device__ unsigned thread_rank() const { return details::rank_among(members_); }
  __device__ unsigned num_threads() const { return __popc(members_); }
  __device__ unsigned size() const { return num_threads(); }

  template <class T>
  __device__ T shfl(T value, unsigned rank) const {
    const unsigned source = __ffs(details::drop_lowest(members_, rank % size())) - 1;
    return details::shuffle(details::WarpOp::shuffle_index, members_, value, source, 32);
  }
  template <class T>
  __device__ T shfl_up(T value, unsigned delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class T>
  __device__ T shfl_down(T value, unsigned delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }

 private:
  friend struct details::Access;
  friend class details::Lanes<coalesced_group>;
  __device__ coalesced_group(unsigned lanes, unsigned part, unsigned parts) : Lanes(lanes, part, parts) {}

  __device__ unsigned to_ranks(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rest = members_, rank = 0; rest != 0; rest &= rest - 1, ++rank) {
      ranks |= static_cast<unsigned>((lanes & rest & -rest) != 0) << rank;
    }
    return ranks;
  }
};

__device__ inline coalesced_group coalesced_threads() {
  return details::Access::make<coalesced_group>(__activemask(), 0, 1);
}

}  // namespace cooperative_groups
