// The 6-bit floating-point formats E2M3 and E3M2. Each element takes a byte.
#pragma once

#include <cuda_fp8.h>

// Libraries test these to learn whether the types exist.
#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

using __nv_fp6_storage_t = unsigned char;
using __nv_fp6x2_storage_t = unsigned short;
using __nv_fp6x4_storage_t = unsigned int;

enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 };

namespace warpsan {
namespace device {
WARPSAN_HOST_DEVICE FiniteFormat format_of(__nv_fp6_interpretation_t format) {
  return format == __NV_E2M3 ? FiniteFormat{2, 3} : FiniteFormat{3, 2};
}
}  // namespace device
}  // namespace warpsan

WARPSAN_HOST_DEVICE __nv_fp6_storage_t __nv_cvt_double_to_fp6(double x, __nv_fp6_interpretation_t format,
                                                              cudaRoundMode rounding) {
  return warpsan::device::format_of(format).encode(x, rounding);
}
WARPSAN_HOST_DEVICE __half_raw __nv_cvt_fp6_to_halfraw(__nv_fp6_storage_t x, __nv_fp6_interpretation_t format) {
  return __float2half(warpsan::device::format_of(format).decode(x));
}

WARPSAN_MINIFLOAT_FROM(fp6, 8, __nv_fp6_interpretation_t, cudaRoundMode)
WARPSAN_MINIFLOAT_TYPES(fp6, e2m3, 8, __nv_cvt_double_to_fp6(x, __NV_E2M3, cudaRoundNearest),
                        __half2float(__nv_cvt_fp6_to_halfraw(__x, __NV_E2M3)));
WARPSAN_MINIFLOAT_TYPES(fp6, e3m2, 8, __nv_cvt_double_to_fp6(x, __NV_E3M2, cudaRoundNearest),
                        __half2float(__nv_cvt_fp6_to_halfraw(__x, __NV_E3M2)));
