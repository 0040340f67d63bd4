// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceReduce PlainDeviceReduce
#include_next <cub/device/device_reduce.cuh>
#undef DeviceReduce

#include <warpsan/cub/reduce.h>

WARPSAN_CUB_CLASS(DeviceReduce)
#else
#include_next <cub/device/device_reduce.cuh>
#endif
