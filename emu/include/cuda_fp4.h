// The 4-bit floating-point format E2M1. Two elements share a byte.
#pragma once

#include <cuda_fp6.h>

// Libraries test these to learn whether the types exist.
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

using __nv_fp4_storage_t = unsigned char;
using __nv_fp4x2_storage_t = unsigned char;
using __nv_fp4x4_storage_t = unsigned short;

enum __nv_fp4_interpretation_t { __NV_E2M1 };

WARPSAN_HOST_DEVICE __nv_fp4_storage_t __nv_cvt_double_to_fp4(double x, __nv_fp4_interpretation_t,
                                                              cudaRoundMode rounding) {
  return warpsan::device::FiniteFormat{2, 1}.encode(x, rounding);
}
WARPSAN_HOST_DEVICE __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t x, __nv_fp4_interpretation_t) {
  return __float2half(warpsan::device::FiniteFormat{2, 1}.decode(x));
}

WARPSAN_MINIFLOAT_FROM(fp4, 4, __nv_fp4_interpretation_t, cudaRoundMode)
WARPSAN_MINIFLOAT_TYPES(fp4, e2m1, 4, __nv_cvt_double_to_fp4(x, __NV_E2M1, cudaRoundNearest),
                        __half2float(__nv_cvt_fp4_to_halfraw(__x, __NV_E2M1)));
