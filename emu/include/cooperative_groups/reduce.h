// Reductions over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__
#include <warpsan/groups/operators.h>

namespace cooperative_groups {
namespace detail {

template <unsigned Size, class T, class Operation>
__device__ T reduce_by_shuffles(const LaneTile<Size>& tile, T value, Operation& operation) {
  for (unsigned distance = Size / 2; distance != 0; distance /= 2)
    value = operation(value, tile.shfl_xor(value, distance));
  return value;
}

template <class T, class Operation>
__device__ T reduce_by_shuffles(const coalesced_group& group, T value, Operation& operation) {
  return group.shfl(detail::scan_lanes(group, value, operation), group.size() - 1);
}

}  // namespace detail

template <class Group, class T, class Operation>
__device__ auto reduce(const detail::Lanes<Group>& group, T value, Operation&& operation)
    -> detail::Value<decltype(operation(value, value))> {
  using Result = detail::Value<decltype(operation(value, value))>;
  constexpr detail::WarpOp op = detail::WarpReduction<Result, detail::Value<Operation>>::value;
  Result own = value;
  if constexpr (op != detail::WarpOp::sync) {
    return warpsan::device::collective(op, detail::Access::lanes(group), static_cast<unsigned>(own));
  } else {
    return detail::reduce_by_shuffles(static_cast<const Group&>(group), own, operation);
  }
}

template <unsigned Size, class T, class Operation>
__device__ auto reduce(const detail::WarpTile<Size>&, T value, Operation&& operation)
    -> detail::Value<decltype(operation(value, value))> {
  return detail::fold_warps(Size, cooperative_groups::reduce(detail::this_warp(), value, operation), 0, 0,
                            Size / 32 - 1, operation);
}

template <class Group, class Atomic, class T, class Operation>
__device__ void reduce_update_async(const Group& group, Atomic&& atomic, T value, Operation&& operation) {
  const auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() == 0) detail::update(atomic, total, operation, 0);
}

template <class Group, class Destination, class T, class Operation>
__device__ void reduce_store_async(const Group& group, Destination&& destination, T value, Operation&& operation) {
  const auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() != 0) return;
  if constexpr (std::is_pointer<detail::Value<Destination>>::value) {
    *destination = total;
  } else {
    destination.store(total, cuda::memory_order_relaxed);
  }
}

}  // namespace cooperative_groups
#endif
