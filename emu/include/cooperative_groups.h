// Cooperative groups. A group's sync() orders memory for its members only; shuffles and votes order nothing.
#pragma once

#ifdef __CUDA__
#define _COOPERATIVE_GROUPS_H_

#include <warpsan/groups/blocks.h>
#include <warpsan/groups/lanes.h>
#include <warpsan/groups/partitions.h>
#include <warpsan/groups/tiles.h>

// Programs rely on getting these.
#include <cfloat>
#include <cuda/std/type_traits>

namespace cooperative_groups {

template <class Group>
__device__ void sync(const Group& group) {
  group.sync();
}
template <class Group>
__device__ void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
__device__ auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__device__ auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> details::Value<decltype(function(static_cast<Arguments&&>(arguments)...))> {
  details::Value<decltype(function(static_cast<Arguments&&>(arguments)...))> result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
#endif
