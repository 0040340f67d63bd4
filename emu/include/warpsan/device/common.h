// Small tools for the device headers. This file includes no standard header, so that it can come before all of them.
#pragma once

#include <host_defines.h>
#include <warpsan/builtins.h>

// A wrapper has no debug information, so that reports and debuggers show the user's line and not ours.
#ifdef __CUDA__
#define WARPSAN_DEVICE __attribute__((device, nodebug)) inline
#define WARPSAN_HOST_DEVICE __attribute__((host, device, nodebug)) inline
#else
#define WARPSAN_HOST_DEVICE inline
#endif

// For names that programs and newer C libraries often define too: a template gives way to their plain function.
#define WARPSAN_OVERRIDABLE \
  template <int = 0>        \
  WARPSAN_HOST_DEVICE

namespace warpsan {
namespace device {

template <class T>
struct Identity {
  using type = T;
};
template <class T>
using NotDeduced = typename Identity<T>::type;

template <int bytes>
struct UnsignedOfSize;
template <>
struct UnsignedOfSize<1> : Identity<unsigned char> {};
template <>
struct UnsignedOfSize<2> : Identity<unsigned short> {};
template <>
struct UnsignedOfSize<4> : Identity<unsigned> {};
template <>
struct UnsignedOfSize<8> : Identity<unsigned long long> {};
template <class T>
using Bits = typename UnsignedOfSize<sizeof(T)>::type;

template <class T>
WARPSAN_HOST_DEVICE Bits<T> to_bits(T value) {
  return __builtin_bit_cast(Bits<T>, value);
}

template <class T>
WARPSAN_HOST_DEVICE T from_bits(unsigned long long bits) {
  return __builtin_bit_cast(T, static_cast<Bits<T>>(bits));
}

// `condition ? chosen : other` without a branch. A branch counts as a use of an unwritten value, and an intrinsic
// whose result is dropped has used nothing.
template <class T>
WARPSAN_HOST_DEVICE T select(bool condition, T chosen, NotDeduced<T> other) {
  const unsigned long long mask = -static_cast<unsigned long long>(condition);
  return device::from_bits<T>((device::to_bits(chosen) & mask) | (device::to_bits(other) & ~mask));
}

// A GPU puts -0 below +0, where C leaves their order open. Equal operands differ in the sign bit at most. With -ftz
// they may be any subnormal numbers, which the product flushes.
#define WARPSAN_FLOAT_EXTREMES(T, f)                                                           \
  WARPSAN_HOST_DEVICE T float_min(T x, T y) {                                                  \
    return select(x == y, from_bits<T>(to_bits(x) | to_bits(y)) * 1, __builtin_fmin##f(x, y)); \
  }                                                                                            \
  WARPSAN_HOST_DEVICE T float_max(T x, T y) {                                                  \
    return select(x == y, from_bits<T>(to_bits(x) & to_bits(y)) * 1, __builtin_fmax##f(x, y)); \
  }
WARPSAN_FLOAT_EXTREMES(float, f)
WARPSAN_FLOAT_EXTREMES(double, )
#undef WARPSAN_FLOAT_EXTREMES

}  // namespace device
}  // namespace warpsan
