// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceRadixSort PlainDeviceRadixSort
#include_next <cub/device/device_radix_sort.cuh>
#undef DeviceRadixSort

#include <warpsan/cub/radix_sort.h>

WARPSAN_CUB_CLASS(DeviceRadixSort)
#else
#include_next <cub/device/device_radix_sort.cuh>
#endif
