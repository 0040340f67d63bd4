// The global min() and max() that CUDA gives to host and device code. Mixed signs compare as unsigned.
#pragma once

#include <warpsan/device/c_math.h>

#define WARPSAN_MIN_MAX(prefix, Result, Left, Right, lesser, greater) \
  WARPSAN_OVERRIDABLE Result prefix##min(Left x, Right y) {           \
    return lesser(static_cast<Result>(x), static_cast<Result>(y));    \
  }                                                                   \
  WARPSAN_OVERRIDABLE Result prefix##max(Left x, Right y) {           \
    return greater(static_cast<Result>(x), static_cast<Result>(y));   \
  }
#define WARPSAN_NAMED(prefix, T) WARPSAN_MIN_MAX(prefix, T, T, T, __builtin_elementwise_min, __builtin_elementwise_max)
// Two types alone and mixed, where a mixture converts to the second.
#define WARPSAN_PAIR(First, Second, ...)                 \
  WARPSAN_MIN_MAX(, First, First, First, __VA_ARGS__)    \
  WARPSAN_MIN_MAX(, Second, Second, Second, __VA_ARGS__) \
  WARPSAN_MIN_MAX(, Second, First, Second, __VA_ARGS__)  \
  WARPSAN_MIN_MAX(, Second, Second, First, __VA_ARGS__)

WARPSAN_PAIR(int, unsigned, __builtin_elementwise_min, __builtin_elementwise_max)
WARPSAN_PAIR(long, unsigned long, __builtin_elementwise_min, __builtin_elementwise_max)
WARPSAN_PAIR(long long, unsigned long long, __builtin_elementwise_min, __builtin_elementwise_max)
WARPSAN_PAIR(float, double, warpsan::device::float_min, warpsan::device::float_max)
WARPSAN_NAMED(u, unsigned)
WARPSAN_NAMED(ll, long long)
WARPSAN_NAMED(ull, unsigned long long)

#undef WARPSAN_PAIR
#undef WARPSAN_NAMED
#undef WARPSAN_MIN_MAX
