// The 8-bit floating-point formats E4M3 and E5M2, and E8M0, which is a power of two that scales a block of values.
#pragma once

#include <warpsan/narrow/minifloats.h>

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

WARPSAN_MINIFLOAT_FROM(fp8, 8, __nv_saturation_t, __nv_fp8_interpretation_t)
WARPSAN_MINIFLOAT_TYPES(fp8, e4m3, 8, __nv_cvt_double_to_fp8(x, __NV_SATFINITE, __NV_E4M3),
                        __half2float(__nv_cvt_fp8_to_halfraw(__x, __NV_E4M3)));
WARPSAN_MINIFLOAT_TYPES(fp8, e5m2, 8, __nv_cvt_double_to_fp8(x, __NV_SATFINITE, __NV_E5M2),
                        __half2float(__nv_cvt_fp8_to_halfraw(__x, __NV_E5M2)));

// E8M0 is a float's exponent alone: 0 stands for 2^-127, and 0xff is NaN. The sign is dropped, and the magnitude is
// rounded up with cudaRoundPosInf and down otherwise.
WARPSAN_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __nv_saturation_t saturation,
                                                               cudaRoundMode rounding) {
  const double magnitude =
      __builtin_fmin(__builtin_fmax(__builtin_fabs(x), __builtin_ldexp(1, -127)), __builtin_ldexp(1, 128));
  const int exponent = __builtin_ilogb(magnitude);
  const int rounded = exponent + 127 + ((rounding == cudaRoundPosInf) & (magnitude > __builtin_ldexp(1, exponent)));
  const int limit = saturation == __NV_SATFINITE ? 0xfe : 0xff;
  return warpsan::device::select(__builtin_isnan(x), 0xff, warpsan::device::select(rounded > limit, limit, rounded));
}
WARPSAN_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float x, __nv_saturation_t saturation,
                                                              cudaRoundMode rounding) {
  return __nv_cvt_double_to_e8m0(x, saturation, rounding);
}
WARPSAN_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_e8m0(__nv_bfloat16_raw x, __nv_saturation_t saturation,
                                                                    cudaRoundMode rounding) {
  return __nv_cvt_double_to_e8m0(__bfloat162float(x), saturation, rounding);
}
using __nv_e8m0x2_storage_t = __nv_fp8x2_storage_t;
WARPSAN_FROM_TWO(e8m0, 8, __nv_saturation_t, cudaRoundMode, double2, double2, x)
WARPSAN_FROM_TWO(e8m0, 8, __nv_saturation_t, cudaRoundMode, float2, float2, x)
WARPSAN_FROM_TWO(e8m0, 8, __nv_saturation_t, cudaRoundMode, bfloat162raw, __nv_bfloat162_raw, __bfloat1622float2(x))

WARPSAN_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  // The least value is subnormal in bfloat16.
  return __ushort_as_bfloat16(
      warpsan::device::select(x == 0, 0x40, warpsan::device::select(x == 0xff, 0x7fff, x << 7)));
}
WARPSAN_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}
WARPSAN_MINIFLOAT_TYPES(fp8, e8m0, 8, __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf),
                        __bfloat162float(__nv_cvt_e8m0_to_bf16raw(__x)));
