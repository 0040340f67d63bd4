// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceSpmv PlainDeviceSpmv
#include_next <cub/device/device_spmv.cuh>
#undef DeviceSpmv

#include <warpsan/cub/spmv.h>

WARPSAN_CUB_CLASS(DeviceSpmv)
#else
#include_next <cub/device/device_spmv.cuh>
#endif
