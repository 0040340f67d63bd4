// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceSegmentedRadixSort PlainDeviceSegmentedRadixSort
#include_next <cub/device/device_segmented_radix_sort.cuh>
#undef DeviceSegmentedRadixSort

#include <warpsan/cub/radix_sort.h>

WARPSAN_CUB_CLASS(DeviceSegmentedRadixSort)
#else
#include_next <cub/device/device_segmented_radix_sort.cuh>
#endif
