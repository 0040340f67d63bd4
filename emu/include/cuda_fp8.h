// The 8-bit floating-point formats E4M3 and E5M2. They only hold values: arithmetic happens in a wider type.
#pragma once

#include <cuda_bf16.h>

// Libraries test these to learn whether the types exist.
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned int;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

// Rounds to nearest. E4M3 has no infinity, so there an overflow that does not saturate gives NaN.
WARPSAN_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                              __nv_fp8_interpretation_t format) {
  const bool e4m3 = format == __NV_E4M3;
  const int fraction_bits = e4m3 ? 3 : 2, min_exponent = e4m3 ? -6 : -14, largest = e4m3 ? 0x7e : 0x7b;
  const double magnitude = __builtin_fmin(__builtin_fabs(x), 1e6);
  const int exponent = __builtin_ilogb(__builtin_fmax(magnitude, __builtin_ldexp(1, min_exponent)));
  const int rounded = ((exponent - min_exponent) << fraction_bits) +
                      static_cast<int>(__builtin_rint(__builtin_ldexp(magnitude, fraction_bits - exponent)));
  const int limit = saturation == __NV_SATFINITE ? largest : largest + 1;
  const int bits = warpsan::device::select(rounded > limit, limit, rounded) | (__builtin_signbit(x) != 0) << 7;
  return warpsan::device::select(__builtin_isnan(x), 0x7f, bits);
}

WARPSAN_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  // E5M2 is the upper byte of a half. E4M3 is too, one bit lower and with a bias that is less by 8.
  const bool e4m3 = format == __NV_E4M3;
  const int magnitude = x & 0x7f;
  const float value = __half2float(__ushort_as_half((x & 0x80) << 8 | magnitude << (e4m3 ? 7 : 8))) * (e4m3 ? 256 : 1);
  return __float2half(warpsan::device::select(e4m3 & (magnitude == 0x7f), __builtin_nanf(""), value));
}

WARPSAN_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(x, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define WARPSAN_CONVERSION(name, Storage, Source, expression)                                                  \
  WARPSAN_HOST_DEVICE Storage name(Source x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return expression;                                                                                         \
  }
#define WARPSAN_BYTE(value) __nv_cvt_double_to_fp8(value, saturation, format)
#define WARPSAN_FROM_ONE(word, Source, value) \
  WARPSAN_CONVERSION(__nv_cvt_##word##_to_fp8, __nv_fp8_storage_t, Source, WARPSAN_BYTE(value))
#define WARPSAN_FROM_TWO(word, Source, low, high)                              \
  WARPSAN_CONVERSION(__nv_cvt_##word##_to_fp8x2, __nv_fp8x2_storage_t, Source, \
                     WARPSAN_BYTE(low) | WARPSAN_BYTE(high) << 8)
WARPSAN_FROM_ONE(float, float, x)
WARPSAN_FROM_ONE(halfraw, __half_raw, __half2float(x))
WARPSAN_FROM_ONE(bfloat16raw, __nv_bfloat16_raw, __bfloat162float(x))
WARPSAN_FROM_TWO(double2, double2, x.x, x.y)
WARPSAN_FROM_TWO(float2, float2, x.x, x.y)
WARPSAN_FROM_TWO(halfraw2, __half2_raw, __low2float(__half2(x)), __high2float(__half2(x)))
WARPSAN_FROM_TWO(bfloat16raw2, __nv_bfloat162_raw, __low2float(__nv_bfloat162(x)), __high2float(__nv_bfloat162(x)))
#undef WARPSAN_FROM_TWO
#undef WARPSAN_FROM_ONE
#undef WARPSAN_BYTE
#undef WARPSAN_CONVERSION

#define WARPSAN_FROM(One, T, value, format) \
  WARPSAN_HOST_DEVICE explicit One(T x) : __x(__nv_cvt_double_to_fp8(value, __NV_SATFINITE, format)) {}
#define WARPSAN_TO(T, expression) \
  WARPSAN_HOST_DEVICE explicit operator T() const { return expression; }
#define WARPSAN_INTEGER(One, T, format) \
  WARPSAN_FROM(One, T, x, format) WARPSAN_TO(T, warpsan::device::saturate<T>(static_cast<float>(*this)))
#define WARPSAN_INTEGERS(One, T, format) WARPSAN_INTEGER(One, T, format) WARPSAN_INTEGER(One, unsigned T, format)
#define WARPSAN_TYPES(One, Two, Four, format)                                                                     \
  struct One {                                                                                                    \
    __nv_fp8_storage_t __x;                                                                                       \
    One() = default;                                                                                              \
    WARPSAN_FROM(One, double, x, format)                                                                          \
    WARPSAN_FROM(One, float, x, format)                                                                           \
    WARPSAN_FROM(One, __half, __half2float(x), format)                                                            \
    WARPSAN_FROM(One, __nv_bfloat16, __bfloat162float(x), format)                                                 \
    WARPSAN_TO(__half, __nv_cvt_fp8_to_halfraw(__x, format))                                                      \
    WARPSAN_TO(float, __half2float(__nv_cvt_fp8_to_halfraw(__x, format)))                                         \
    WARPSAN_TO(double, static_cast<float>(*this))                                                                 \
    WARPSAN_TO(__nv_bfloat16, __float2bfloat16(static_cast<float>(*this)))                                        \
    WARPSAN_TO(bool, (__x & 0x7f) != 0)                                                                           \
    WARPSAN_INTEGERS(One, char, format)                                                                           \
    WARPSAN_INTEGERS(One, short, format)                                                                          \
    WARPSAN_INTEGERS(One, int, format)                                                                            \
    WARPSAN_INTEGERS(One, long, format)                                                                           \
    WARPSAN_INTEGERS(One, long long, format)                                                                      \
  };                                                                                                              \
  struct Two {                                                                                                    \
    __nv_fp8x2_storage_t __x;                                                                                     \
    Two() = default;                                                                                              \
    WARPSAN_HOST_DEVICE explicit Two(double2 x) : __x(__nv_cvt_double2_to_fp8x2(x, __NV_SATFINITE, format)) {}    \
    WARPSAN_HOST_DEVICE explicit Two(float2 x) : Two(double2{x.x, x.y}) {}                                        \
    WARPSAN_HOST_DEVICE explicit Two(__half2 x) : Two(__half22float2(x)) {}                                       \
    WARPSAN_HOST_DEVICE explicit Two(__nv_bfloat162 x) : Two(__bfloat1622float2(x)) {}                            \
    WARPSAN_TO(__half2, __nv_cvt_fp8x2_to_halfraw2(__x, format))                                                  \
    WARPSAN_TO(float2, __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format)))                                   \
  };                                                                                                              \
  struct Four {                                                                                                   \
    __nv_fp8x4_storage_t __x;                                                                                     \
    Four() = default;                                                                                             \
    template <class Pair>                                                                                         \
    WARPSAN_HOST_DEVICE explicit Four(Pair low, Pair high) : __x(Two(low).__x | unsigned{Two(high).__x} << 16) {} \
    WARPSAN_HOST_DEVICE explicit Four(double4 x) : Four(double2{x.x, x.y}, double2{x.z, x.w}) {}                  \
    WARPSAN_HOST_DEVICE explicit Four(float4 x) : Four(double4{x.x, x.y, x.z, x.w}) {}                            \
    WARPSAN_HOST_DEVICE explicit operator float4() const {                                                        \
      const float2 low = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format));                                 \
      const float2 high = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x >> 16, format));                          \
      return {low.x, low.y, high.x, high.y};                                                                      \
    }                                                                                                             \
  }
WARPSAN_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3);
WARPSAN_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2);
#undef WARPSAN_TYPES
#undef WARPSAN_INTEGERS
#undef WARPSAN_INTEGER
#undef WARPSAN_TO
#undef WARPSAN_FROM
