// The operators that reductions and scans recognise, and the inclusive scan that both build on.
#pragma once

#include <cooperative_groups.h>

#include <cuda/atomic>

namespace cooperative_groups {

// `fetch` is the atomic form of an operator. The last two arguments name its warp reductions of 32-bit integers.
#define WARPSAN_OPERATOR(name, expression, fetch, if_signed, if_unsigned)                  \
  template <class T>                                                                       \
  struct name {                                                                            \
    __device__ T operator()(T a, T b) const { return expression; }                         \
    template <class Atomic>                                                                \
    static __device__ T update(Atomic& atomic, T value) {                                  \
      return atomic.fetch(value, cuda::memory_order_relaxed);                              \
    }                                                                                      \
  };                                                                                       \
  namespace details {                                                                      \
  template <>                                                                              \
  struct WarpReduction<int, name<int>> : WarpOpConstant<WarpOp::if_signed> {};             \
  template <>                                                                              \
  struct WarpReduction<unsigned, name<unsigned>> : WarpOpConstant<WarpOp::if_unsigned> {}; \
  }

namespace details {
template <WarpOp op>
using WarpOpConstant = std::integral_constant<WarpOp, op>;
// `sync` means that there is none.
template <class T, class Operation>
struct WarpReduction : WarpOpConstant<WarpOp::sync> {};
}  // namespace details

WARPSAN_OPERATOR(plus, a + b, fetch_add, reduce_add, reduce_add)
WARPSAN_OPERATOR(less, b < a ? b : a, fetch_min, reduce_min_signed, reduce_min_unsigned)
WARPSAN_OPERATOR(greater, a < b ? b : a, fetch_max, reduce_max_signed, reduce_max_unsigned)
WARPSAN_OPERATOR(bit_and, a& b, fetch_and, reduce_and, reduce_and)
WARPSAN_OPERATOR(bit_or, a | b, fetch_or, reduce_or, reduce_or)
WARPSAN_OPERATOR(bit_xor, a ^ b, fetch_xor, reduce_xor, reduce_xor)
#undef WARPSAN_OPERATOR

namespace details {

__device__ inline thread_block_tile<32> this_warp() { return Access::make<thread_block_tile<32>>(0, 1); }

// For a group within one warp. As on a GPU, the earlier threads' value is the operation's second operand.
template <class Group, class T, class Operation>
__device__ T scan_lanes(const Group& group, T value, Operation&& operation) {
  const unsigned lanes = Access::lanes(group);
  for (unsigned distance = 1; distance < static_cast<unsigned>(__popc(lanes)); distance *= 2) {
    const T earlier = group.shfl_up(value, distance);
    if (rank_among(lanes) >= distance) value = operation(value, earlier);
  }
  return value;
}

// Applies `operation` to an atomic, and returns the old value.
template <class Atomic, class T, class Operation>
__device__ auto update(Atomic& atomic, T value, Operation& operation, int)
    -> decltype(operation.update(atomic, value)) {
  return operation.update(atomic, value);
}
template <class Atomic, class T, class Operation>
__device__ T update(Atomic& atomic, T value, Operation& operation, long) {
  T old = atomic.load(cuda::memory_order_relaxed);
  while (!atomic.compare_exchange_weak(old, operation(old, value), cuda::memory_order_relaxed)) {
  }
  return old;
}

}  // namespace details
}  // namespace cooperative_groups
