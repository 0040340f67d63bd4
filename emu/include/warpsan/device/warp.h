// Warp primitives: __syncwarp, votes, shuffles, matches and reductions.
#pragma once

#include <warpsan/device/common.h>

namespace warpsan {
namespace device {

WARPSAN_DEVICE unsigned lane() { return __warpsan_register(Register::lane); }

WARPSAN_DEVICE unsigned collective(WarpOp op, unsigned mask, unsigned long long value) {
  return __warpsan_warp(op, mask, value, 0, 32);
}

template <class T>
WARPSAN_DEVICE T shuffle(WarpOp op, unsigned mask, T value, unsigned selector, unsigned width) {
  return device::from_bits<T>(__warpsan_warp(op, mask, device::to_bits(value), selector, width));
}

}  // namespace device
}  // namespace warpsan

WARPSAN_DEVICE void __syncwarp(unsigned mask = ~0U) { warpsan::device::collective(warpsan::WarpOp::sync, mask, 0); }
WARPSAN_DEVICE unsigned __activemask() { return __warpsan_active_mask(); }

#define WARPSAN_VOTE(Result, name, op)                                             \
  WARPSAN_DEVICE Result name(unsigned mask, int predicate) {                       \
    return warpsan::device::collective(warpsan::WarpOp::op, mask, predicate != 0); \
  }
WARPSAN_VOTE(unsigned, __ballot_sync, ballot)
WARPSAN_VOTE(int, __all_sync, all)
WARPSAN_VOTE(int, __any_sync, any)
#undef WARPSAN_VOTE

WARPSAN_DEVICE int __uni_sync(unsigned mask, int predicate) {
  return warpsan::device::collective(warpsan::WarpOp::match_all, mask, predicate != 0) != 0;
}

// Defines the four shuffles of T. The headers of the 16-bit types use it too.
#define WARPSAN_SHUFFLES(T)                               \
  WARPSAN_SHUFFLE(T, __shfl, shuffle_index, int)          \
  WARPSAN_SHUFFLE(T, __shfl_up, shuffle_up, unsigned)     \
  WARPSAN_SHUFFLE(T, __shfl_down, shuffle_down, unsigned) \
  WARPSAN_SHUFFLE(T, __shfl_xor, shuffle_xor, int)
#define WARPSAN_SHUFFLE(T, name, op, Selector)                                              \
  WARPSAN_DEVICE T name##_sync(unsigned mask, T value, Selector selector, int width = 32) { \
    return warpsan::device::shuffle(warpsan::WarpOp::op, mask, value, selector, width);     \
  }

#define WARPSAN_EXCHANGES(T)                                                                               \
  WARPSAN_SHUFFLES(T)                                                                                      \
  WARPSAN_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                                       \
    return warpsan::device::collective(warpsan::WarpOp::match_any, mask, warpsan::device::to_bits(value)); \
  }                                                                                                        \
  WARPSAN_DEVICE unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {                       \
    const unsigned lanes =                                                                                 \
        warpsan::device::collective(warpsan::WarpOp::match_all, mask, warpsan::device::to_bits(value));    \
    *all_equal = lanes != 0;                                                                               \
    return lanes;                                                                                          \
  }
WARPSAN_EXCHANGES(int)
WARPSAN_EXCHANGES(unsigned)
WARPSAN_EXCHANGES(long)
WARPSAN_EXCHANGES(unsigned long)
WARPSAN_EXCHANGES(long long)
WARPSAN_EXCHANGES(unsigned long long)
WARPSAN_EXCHANGES(float)
WARPSAN_EXCHANGES(double)
#undef WARPSAN_EXCHANGES

#define WARPSAN_REDUCE(T, name, op)                                                              \
  WARPSAN_DEVICE T __reduce_##name##_sync(unsigned mask, T value) {                              \
    return warpsan::device::collective(warpsan::WarpOp::op, mask, static_cast<unsigned>(value)); \
  }
WARPSAN_REDUCE(int, add, reduce_add)
WARPSAN_REDUCE(int, min, reduce_min_signed)
WARPSAN_REDUCE(int, max, reduce_max_signed)
WARPSAN_REDUCE(unsigned, add, reduce_add)
WARPSAN_REDUCE(unsigned, min, reduce_min_unsigned)
WARPSAN_REDUCE(unsigned, max, reduce_max_unsigned)
WARPSAN_REDUCE(unsigned, and, reduce_and)
WARPSAN_REDUCE(unsigned, or, reduce_or)
WARPSAN_REDUCE(unsigned, xor, reduce_xor)
#undef WARPSAN_REDUCE

// The forms without a mask act on whichever lanes arrive together. They exist only before Volta.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 700
#define WARPSAN_UNMASKED(name)                                                                  \
  template <class... Arguments>                                                                 \
  WARPSAN_DEVICE auto name(Arguments... arguments) -> decltype(name##_sync(0U, arguments...)) { \
    return name##_sync(__activemask(), arguments...);                                           \
  }
WARPSAN_UNMASKED(__ballot)
WARPSAN_UNMASKED(__all)
WARPSAN_UNMASKED(__any)
WARPSAN_UNMASKED(__shfl)
WARPSAN_UNMASKED(__shfl_up)
WARPSAN_UNMASKED(__shfl_down)
WARPSAN_UNMASKED(__shfl_xor)
#undef WARPSAN_UNMASKED
#endif
