// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceMergeSort PlainDeviceMergeSort
#include_next <cub/device/device_merge_sort.cuh>
#undef DeviceMergeSort

#include <warpsan/cub/merge_sort.h>

WARPSAN_CUB_CLASS(DeviceMergeSort)
#else
#include_next <cub/device/device_merge_sort.cuh>
#endif
