// <math.h> for device code. The host's C library does the work, and is at least as accurate as CUDA promises to be.
//
// Only the C names need a device overload. Most C++ overloads in <cmath> are constexpr, which makes them callable on
// the device as they stand; the others are at the end of this file.
#pragma once
// Only a system header may overload a constexpr function for the device.
#pragma clang system_header

#include <warpsan/device/common.h>
#include <warpsan/math_calls.h>

#define WARPSAN_UNARY(name)                                            \
  WARPSAN_DEVICE double name(double x) { return __builtin_##name(x); } \
  WARPSAN_DEVICE float name##f(float x) { return __builtin_##name##f(x); }
#define WARPSAN_BINARY(name)                                                        \
  WARPSAN_DEVICE double name(double x, double y) { return __builtin_##name(x, y); } \
  WARPSAN_DEVICE float name##f(float x, float y) { return __builtin_##name##f(x, y); }

WARPSAN_UNARY(acos)
WARPSAN_UNARY(acosh)
WARPSAN_UNARY(asin)
WARPSAN_UNARY(asinh)
WARPSAN_UNARY(atan)
WARPSAN_UNARY(atanh)
WARPSAN_UNARY(cbrt)
WARPSAN_UNARY(ceil)
WARPSAN_UNARY(cos)
WARPSAN_UNARY(cosh)
WARPSAN_UNARY(erf)
WARPSAN_UNARY(erfc)
WARPSAN_UNARY(exp)
WARPSAN_UNARY(exp10)
WARPSAN_UNARY(exp2)
WARPSAN_UNARY(expm1)
WARPSAN_UNARY(fabs)
WARPSAN_UNARY(floor)
WARPSAN_UNARY(lgamma)
WARPSAN_UNARY(log)
WARPSAN_UNARY(log10)
WARPSAN_UNARY(log1p)
WARPSAN_UNARY(log2)
WARPSAN_UNARY(logb)
WARPSAN_UNARY(nearbyint)
WARPSAN_UNARY(rint)
WARPSAN_UNARY(round)
WARPSAN_UNARY(sin)
WARPSAN_UNARY(sinh)
WARPSAN_UNARY(sqrt)
WARPSAN_UNARY(tan)
WARPSAN_UNARY(tanh)
WARPSAN_UNARY(tgamma)
WARPSAN_UNARY(trunc)
WARPSAN_BINARY(atan2)
WARPSAN_BINARY(copysign)
WARPSAN_BINARY(fdim)
WARPSAN_BINARY(fmod)
WARPSAN_BINARY(hypot)
WARPSAN_BINARY(nextafter)
WARPSAN_BINARY(pow)
WARPSAN_BINARY(remainder)

#undef WARPSAN_BINARY
#undef WARPSAN_UNARY

// Second results are stored here and not by the C library, so that the store is checked. Conversions to integers are
// casts, which saturate.
#define WARPSAN_REAL_FUNCTIONS(T, f)                                                                                \
  WARPSAN_DEVICE T fmin##f(T x, T y) { return warpsan::device::float_min(x, y); }                                   \
  WARPSAN_DEVICE T fmax##f(T x, T y) { return warpsan::device::float_max(x, y); }                                   \
  WARPSAN_DEVICE T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                      \
  WARPSAN_DEVICE T ldexp##f(T x, int exponent) { return __builtin_ldexp##f(x, exponent); }                          \
  WARPSAN_DEVICE T scalbn##f(T x, int exponent) { return __builtin_scalbn##f(x, exponent); }                        \
  WARPSAN_DEVICE T scalbln##f(T x, long exponent) { return __builtin_scalbln##f(x, exponent); }                     \
  WARPSAN_DEVICE int ilogb##f(T x) { return warpsan::device::select(x != x, ~__INT_MAX__, __builtin_ilogb##f(x)); } \
  WARPSAN_DEVICE long lrint##f(T x) { return static_cast<long>(rint##f(x)); }                                       \
  WARPSAN_DEVICE long lround##f(T x) { return static_cast<long>(round##f(x)); }                                     \
  WARPSAN_DEVICE long long llrint##f(T x) { return static_cast<long long>(rint##f(x)); }                            \
  WARPSAN_DEVICE long long llround##f(T x) { return static_cast<long long>(round##f(x)); }                          \
  WARPSAN_DEVICE T nan##f(const char*) { return __builtin_nan##f(""); }                                             \
  WARPSAN_DEVICE T jn##f(int order, T x) { return static_cast<T>(__warpsan_math_jn(order, x)); }                    \
  WARPSAN_DEVICE T yn##f(int order, T x) { return static_cast<T>(__warpsan_math_yn(order, x)); }                    \
  WARPSAN_DEVICE T j0##f(T x) { return jn##f(0, x); }                                                               \
  WARPSAN_DEVICE T j1##f(T x) { return jn##f(1, x); }                                                               \
  WARPSAN_DEVICE T y0##f(T x) { return yn##f(0, x); }                                                               \
  WARPSAN_DEVICE T y1##f(T x) { return yn##f(1, x); }                                                               \
  WARPSAN_DEVICE void sincos##f(T x, T* sine, T* cosine) {                                                          \
    *sine = sin##f(x);                                                                                              \
    *cosine = cos##f(x);                                                                                            \
  }                                                                                                                 \
  WARPSAN_DEVICE T frexp##f(T x, int* exponent) {                                                                   \
    *exponent = __warpsan_math_frexp_exponent(x);                                                                   \
    return static_cast<T>(__warpsan_math_frexp_fraction(x));                                                        \
  }                                                                                                                 \
  WARPSAN_DEVICE T modf##f(T x, T* whole) {                                                                         \
    *whole = trunc##f(x);                                                                                           \
    return copysign##f(warpsan::device::select<T>(__builtin_isinf(x), 0, x - trunc##f(x)), x);                      \
  }                                                                                                                 \
  WARPSAN_DEVICE T remquo##f(T x, T y, int* quotient) {                                                             \
    *quotient = __warpsan_math_remquo_quotient(x, y);                                                               \
    return remainder##f(x, y);                                                                                      \
  }

WARPSAN_REAL_FUNCTIONS(double, )
WARPSAN_REAL_FUNCTIONS(float, f)

#undef WARPSAN_REAL_FUNCTIONS

WARPSAN_DEVICE int __isnan(double x) { return __builtin_isnan(x); }
WARPSAN_DEVICE int __isnanf(float x) { return __builtin_isnan(x); }
WARPSAN_DEVICE int __isinf(double x) { return __builtin_isinf(x); }
WARPSAN_DEVICE int __isinff(float x) { return __builtin_isinf(x); }
WARPSAN_DEVICE int __finite(double x) { return __builtin_isfinite(x); }
WARPSAN_DEVICE int __finitef(float x) { return __builtin_isfinite(x); }
WARPSAN_DEVICE int __signbit(double x) { return __builtin_signbit(x); }
WARPSAN_DEVICE int __signbitf(float x) { return __builtin_signbit(x); }

namespace std {
WARPSAN_DEVICE float fmin(float x, float y) { return ::fminf(x, y); }
WARPSAN_DEVICE float fmax(float x, float y) { return ::fmaxf(x, y); }
WARPSAN_DEVICE long lrint(float x) { return ::lrintf(x); }
WARPSAN_DEVICE long lround(float x) { return ::lroundf(x); }
WARPSAN_DEVICE long long llrint(float x) { return ::llrintf(x); }
WARPSAN_DEVICE long long llround(float x) { return ::llroundf(x); }
WARPSAN_DEVICE float frexp(float x, int* exponent) { return ::frexpf(x, exponent); }
WARPSAN_DEVICE float modf(float x, float* whole) { return ::modff(x, whole); }
WARPSAN_DEVICE float remquo(float x, float y, int* quotient) { return ::remquof(x, y, quotient); }
}  // namespace std
