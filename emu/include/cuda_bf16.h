// __nv_bfloat16 and __nv_bfloat162: the upper half of a float.
#pragma once

#include <cuda_fp16.h>

// Libraries test these to learn whether the types exist.
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#define WARPSAN_FORMAT warpsan::Narrow::bfloat16
#define WARPSAN_ONE __nv_bfloat16
#define WARPSAN_ONE_RAW __nv_bfloat16_raw
#define WARPSAN_TWO __nv_bfloat162
#define WARPSAN_TWO_RAW __nv_bfloat162_raw
#define WARPSAN_NAME(before, after) before##bfloat16##after
#define WARPSAN_DUPLICATE __bfloat162bfloat162
#define WARPSAN_ADD_ONE add_bfloat16
#define WARPSAN_ADD_TWO add_bfloat16
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define WARPSAN_WITH_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define WARPSAN_WITH_ONE_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define WARPSAN_WITH_TWO_OPERATORS
#endif
#include <warpsan/narrow/define.h>

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
