// Reductions over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__
#include <warpsan/groups/operators.h>

namespace cooperative_groups {
namespace details {

template <unsigned Size, class T, class Operation>
__device__ T reduce_by_shuffles(const LaneTile<Size>& tile, T value, Operation& operation) {
  for (unsigned distance = Size / 2; distance != 0; distance /= 2)
    value = operation(value, tile.shfl_xor(value, distance));
  return value;
}

template <class T, class Operation>
__device__ T reduce_by_shuffles(const coalesced_group& group, T value, Operation& operation) {
  return group.shfl(details::scan_lanes(group, value, operation), group.size() - 1);
}

}  // namespace details

template <class Group, class T, class Operation>
__device__ auto reduce(const details::Lanes<Group>& group, T value, Operation&& operation)
    -> details::Value<decltype(operation(value, value))> {
  using Result = details::Value<decltype(operation(value, value))>;
  constexpr details::WarpOp op = details::WarpReduction<Result, details::Value<Operation>>::value;
  Result own = value;
  if constexpr (op != details::WarpOp::sync) {
    return warpsan::device::collective(op, details::Access::lanes(group), static_cast<unsigned>(own));
  } else {
    return details::reduce_by_shuffles(static_cast<const Group&>(group), own, operation);
  }
}

template <unsigned Size, class T, class Operation>
__device__ auto reduce(const details::WarpTile<Size>&, T value, Operation&& operation)
    -> details::Value<decltype(operation(value, value))> {
  return details::fold_warps(Size, cooperative_groups::reduce(details::this_warp(), value, operation), 0, 0,
                             Size / 32 - 1, operation);
}

template <class Group, class Atomic, class T, class Operation>
__device__ void reduce_update_async(const Group& group, Atomic&& atomic, T value, Operation&& operation) {
  const auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() == 0) details::update(atomic, total, operation, 0);
}

template <class Group, class Destination, class T, class Operation>
__device__ void reduce_store_async(const Group& group, Destination&& destination, T value, Operation&& operation) {
  const auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() != 0) return;
  if constexpr (std::is_pointer<details::Value<Destination>>::value) {
    *destination = total;
  } else {
    destination.store(total, cuda::memory_order_relaxed);
  }
}

}  // namespace cooperative_groups
#endif
