// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DevicePartition PlainDevicePartition
#include_next <cub/device/device_partition.cuh>
#undef DevicePartition

#include <warpsan/cub/select.h>

WARPSAN_CUB_CLASS(DevicePartition)
#else
#include_next <cub/device/device_partition.cuh>
#endif
