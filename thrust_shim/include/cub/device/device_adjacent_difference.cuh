// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceAdjacentDifference PlainDeviceAdjacentDifference
#include_next <cub/device/device_adjacent_difference.cuh>
#undef DeviceAdjacentDifference

#include <warpsan/cub/adjacent_difference.h>

WARPSAN_CUB_CLASS(DeviceAdjacentDifference)
#else
#include_next <cub/device/device_adjacent_difference.cuh>
#endif
