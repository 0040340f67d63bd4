// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceSegmentedReduce PlainDeviceSegmentedReduce
#include_next <cub/device/device_segmented_reduce.cuh>
#undef DeviceSegmentedReduce

#include <warpsan/cub/segmented_reduce.h>

WARPSAN_CUB_CLASS(DeviceSegmentedReduce)
#else
#include_next <cub/device/device_segmented_reduce.cuh>
#endif
