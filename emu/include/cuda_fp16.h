// __half and __half2: IEEE binary16.
#pragma once

// Libraries test these to learn whether the types exist.
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define WARPSAN_FORMAT warpsan::Narrow::half
#define WARPSAN_ONE __half
#define WARPSAN_ONE_RAW __half_raw
#define WARPSAN_TWO __half2
#define WARPSAN_TWO_RAW __half2_raw
#define WARPSAN_NAME(before, after) before##half##after
#define WARPSAN_DUPLICATE __half2half2
#define WARPSAN_ADD_ONE add_float
#define WARPSAN_ADD_TWO add_half2
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define WARPSAN_WITH_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define WARPSAN_WITH_ONE_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define WARPSAN_WITH_TWO_OPERATORS
#endif
#include <warpsan/narrow/define.h>

#ifndef CUDA_NO_HALF
using half = __half;
using half2 = __half2;
#endif
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;
using nv_half = __half;
using nv_half2 = __half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
