// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceSegmentedSort PlainDeviceSegmentedSort
#include_next <cub/device/device_segmented_sort.cuh>
#undef DeviceSegmentedSort

#include <warpsan/cub/radix_sort.h>

WARPSAN_CUB_CLASS(DeviceSegmentedSort)
#else
#include_next <cub/device/device_segmented_sort.cuh>
#endif
