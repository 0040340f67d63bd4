// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceMerge PlainDeviceMerge
#include_next <cub/device/device_merge.cuh>
#undef DeviceMerge

#include <warpsan/cub/merge_sort.h>

WARPSAN_CUB_CLASS(DeviceMerge)
#else
#include_next <cub/device/device_merge.cuh>
#endif
