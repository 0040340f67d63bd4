// Scans over a tile or a coalesced group. An exclusive scan gives the first thread a value-initialised result.
#pragma once

#ifdef __CUDA__
#include <warpsan/groups/operators.h>

namespace cooperative_groups {
namespace details {

template <class T>
struct Scanned {
  T inclusive, exclusive;
};

template <class T, class Group, class Operation>
__device__ Scanned<T> scan(const Lanes<Group>& lanes, T value, Operation& operation) {
  const Group& group = static_cast<const Group&>(lanes);
  const T inclusive = details::scan_lanes(group, value, operation);
  return {inclusive, group.shfl_up(inclusive, 1)};
}

template <class T, unsigned Size, class Operation>
__device__ Scanned<T> scan(const WarpTile<Size>&, T value, Operation& operation) {
  const Scanned<T> in_warp = details::scan(this_warp(), value, operation);
  const unsigned warp = rank_in_block() % Size / 32;
  const T before = details::fold_warps(Size, in_warp.inclusive, 31, 0, warp == 0 ? 0 : warp - 1,
                                       [&](const T& earlier, const T& own) { return operation(own, earlier); });
  if (warp == 0) return in_warp;
  return {operation(in_warp.inclusive, before), lane() == 0 ? before : operation(in_warp.exclusive, before)};
}

// Adds the group's total to `atomic`, and gives every thread what it held before.
template <class Group, class Atomic, class T, class Operation>
__device__ T reserve(const Group& group, Atomic& atomic, T inclusive, Operation& operation) {
  const unsigned last = group.size() - 1;
  if (group.thread_rank() == last) inclusive = details::update(atomic, inclusive, operation, 0);
  return group.shfl(inclusive, last);
}

template <class T, class Operation>
using ScanResult = Value<decltype(std::declval<Operation&>()(std::declval<T&>(), std::declval<T&>()))>;

}  // namespace details

template <class Group, class T, class Operation = plus<T>, class Result = details::ScanResult<T, Operation>>
__device__ Result inclusive_scan(const Group& group, T value, Operation&& operation = {}) {
  return details::scan<Result>(group, value, operation).inclusive;
}

template <class Group, class T, class Operation = plus<T>, class Result = details::ScanResult<T, Operation>>
__device__ Result exclusive_scan(const Group& group, T value, Operation&& operation = {}) {
  const Result exclusive = details::scan<Result>(group, value, operation).exclusive;
  return group.thread_rank() == 0 ? Result{} : exclusive;
}

template <class Group, class Atomic, class T, class Operation = plus<T>,
          class Result = details::ScanResult<T, Operation>>
__device__ Result inclusive_scan_update(const Group& group, Atomic&& atomic, T value, Operation&& operation = {}) {
  const Result inclusive = details::scan<Result>(group, value, operation).inclusive;
  return operation(details::reserve(group, atomic, inclusive, operation), inclusive);
}

template <class Group, class Atomic, class T, class Operation = plus<T>,
          class Result = details::ScanResult<T, Operation>>
__device__ Result exclusive_scan_update(const Group& group, Atomic&& atomic, T value, Operation&& operation = {}) {
  const details::Scanned<Result> scanned = details::scan<Result>(group, value, operation);
  const Result before = details::reserve(group, atomic, scanned.inclusive, operation);
  return group.thread_rank() == 0 ? before : operation(before, scanned.exclusive);
}

}  // namespace cooperative_groups
#endif
