// Floating-point intrinsics: fast approximations, arithmetic with a rounding mode, and conversions.
#pragma once

#include <warpsan/device/c_math.h>

// The approximations are computed accurately, but keep the special cases that their definitions imply.
WARPSAN_DEVICE float __sinf(float x) { return sinf(x); }
WARPSAN_DEVICE float __cosf(float x) { return cosf(x); }
WARPSAN_DEVICE float __tanf(float x) { return tanf(x); }
WARPSAN_DEVICE float __tanhf(float x) { return tanhf(x); }
WARPSAN_DEVICE float __expf(float x) { return expf(x); }
WARPSAN_DEVICE float __exp10f(float x) { return exp10f(x); }
WARPSAN_DEVICE float __logf(float x) { return logf(x); }
WARPSAN_DEVICE float __log2f(float x) { return log2f(x); }
WARPSAN_DEVICE float __log10f(float x) { return log10f(x); }
WARPSAN_DEVICE void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
WARPSAN_DEVICE float __powf(float x, float y) { return static_cast<float>(exp2(y * log2(static_cast<double>(x)))); }
// A divisor above 2^126 has a reciprocal that is flushed to zero.
WARPSAN_DEVICE float __fdividef(float x, float y) {
  return warpsan::device::select(fabsf(y) > 0x1p126F, x * copysignf(0, y), x / y);
}
WARPSAN_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
WARPSAN_DEVICE float __frsqrt_rn(float x) { return static_cast<float>(1 / sqrt(static_cast<double>(x))); }

// Programs use these to keep a product and a sum from fusing.
#define WARPSAN_UNFUSED(T, name, op)   \
  WARPSAN_DEVICE T name(T x, T y) {    \
    _Pragma("clang fp contract(off)"); \
    return x op y;                     \
  }
// A quotient of floats is rounded just as well by way of a double, where -use_fast_math does not reach it.
#define WARPSAN_NEAREST(T, letter, f)                                                                  \
  WARPSAN_UNFUSED(T, __##letter##add_rn, +)                                                            \
  WARPSAN_UNFUSED(T, __##letter##sub_rn, -)                                                            \
  WARPSAN_UNFUSED(T, __##letter##mul_rn, *)                                                            \
  WARPSAN_DEVICE T __##letter##div_rn(T x, T y) { return static_cast<T>(static_cast<double>(x) / y); } \
  WARPSAN_DEVICE T __##letter##rcp_rn(T x) { return __##letter##div_rn(1, x); }                        \
  WARPSAN_DEVICE T __##letter##sqrt_rn(T x) { return sqrt##f(x); }                                     \
  WARPSAN_DEVICE T __fma##f##_rn(T x, T y, T z) { return fma##f(x, y, z); }
#define WARPSAN_DIRECTED(T, letter, f, mode)                                                                         \
  WARPSAN_DEVICE T __##letter##add_##mode(T x, T y) { return __warpsan_math_add##f(x, y, warpsan::Rounding::mode); } \
  WARPSAN_DEVICE T __##letter##sub_##mode(T x, T y) { return __##letter##add_##mode(x, -y); }                        \
  WARPSAN_DEVICE T __##letter##mul_##mode(T x, T y) { return __warpsan_math_mul##f(x, y, warpsan::Rounding::mode); } \
  WARPSAN_DEVICE T __##letter##div_##mode(T x, T y) { return __warpsan_math_div##f(x, y, warpsan::Rounding::mode); } \
  WARPSAN_DEVICE T __##letter##rcp_##mode(T x) { return __##letter##div_##mode(1, x); }                              \
  WARPSAN_DEVICE T __##letter##sqrt_##mode(T x) { return __warpsan_math_sqrt##f(x, warpsan::Rounding::mode); }       \
  WARPSAN_DEVICE T __fma##f##_##mode(T x, T y, T z) { return __warpsan_math_fma##f(x, y, z, warpsan::Rounding::mode); }
#define WARPSAN_ARITHMETIC(...)     \
  WARPSAN_NEAREST(__VA_ARGS__)      \
  WARPSAN_DIRECTED(__VA_ARGS__, rz) \
  WARPSAN_DIRECTED(__VA_ARGS__, ru) \
  WARPSAN_DIRECTED(__VA_ARGS__, rd)

WARPSAN_ARITHMETIC(float, f, f)
WARPSAN_ARITHMETIC(double, d, )

// These differ from the others only in ignoring -ftz, as inline PTX does.
#define WARPSAN_IEEE(mode, modifier)                                        \
  WARPSAN_DEVICE float __fmaf_ieee_##mode(float x, float y, float z) {      \
    asm("fma." modifier ".f32 %0, %1, %2, %0;" : "+f"(z) : "f"(x), "f"(y)); \
    return z;                                                               \
  }
WARPSAN_IEEE(rn, "rn")
WARPSAN_IEEE(rz, "rz")
WARPSAN_IEEE(ru, "rp")
WARPSAN_IEEE(rd, "rm")

#undef WARPSAN_IEEE
#undef WARPSAN_ARITHMETIC
#undef WARPSAN_DIRECTED
#undef WARPSAN_NEAREST
#undef WARPSAN_UNFUSED

#define WARPSAN_TO_INTEGERS(T, mode, to_whole)                                                    \
  WARPSAN_DEVICE int __##T##2int_##mode(T x) { return static_cast<int>(to_whole(x)); }            \
  WARPSAN_DEVICE unsigned __##T##2uint_##mode(T x) { return static_cast<unsigned>(to_whole(x)); } \
  WARPSAN_DEVICE long long __##T##2ll_##mode(T x) { return static_cast<long long>(to_whole(x)); } \
  WARPSAN_DEVICE unsigned long long __##T##2ull_##mode(T x) { return static_cast<unsigned long long>(to_whole(x)); }
#define WARPSAN_ROUNDED(name, From, kind, To, mode)                     \
  WARPSAN_DEVICE To __##name##2##To##_##mode(From x) {                  \
    return __warpsan_math_##kind##_to_##To(x, warpsan::Rounding::mode); \
  }
#define WARPSAN_CAST(name, From, kind, To, mode) \
  WARPSAN_DEVICE To __##name##2##To##_##mode(From x) { return static_cast<To>(x); }
#define WARPSAN_CONVERSIONS(mode, to_whole, TO_REAL)      \
  WARPSAN_TO_INTEGERS(float, mode, to_whole##f)           \
  WARPSAN_TO_INTEGERS(double, mode, to_whole)             \
  TO_REAL(double, double, double, float, mode)            \
  TO_REAL(int, int, signed, float, mode)                  \
  TO_REAL(uint, unsigned, unsigned, float, mode)          \
  TO_REAL(ll, long long, signed, float, mode)             \
  TO_REAL(ull, unsigned long long, unsigned, float, mode) \
  TO_REAL(ll, long long, signed, double, mode)            \
  TO_REAL(ull, unsigned long long, unsigned, double, mode)

WARPSAN_CONVERSIONS(rn, rint, WARPSAN_CAST)
WARPSAN_CONVERSIONS(rz, trunc, WARPSAN_ROUNDED)
WARPSAN_CONVERSIONS(ru, ceil, WARPSAN_ROUNDED)
WARPSAN_CONVERSIONS(rd, floor, WARPSAN_ROUNDED)
WARPSAN_CAST(int, int, signed, double, rn)
WARPSAN_CAST(uint, unsigned, unsigned, double, rn)

#undef WARPSAN_CONVERSIONS
#undef WARPSAN_CAST
#undef WARPSAN_ROUNDED
#undef WARPSAN_TO_INTEGERS

WARPSAN_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
WARPSAN_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
WARPSAN_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
WARPSAN_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
WARPSAN_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
WARPSAN_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
WARPSAN_DEVICE int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
WARPSAN_DEVICE int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
WARPSAN_DEVICE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}
