// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceMemcpy PlainDeviceMemcpy
#include_next <cub/device/device_memcpy.cuh>
#undef DeviceMemcpy

#include <warpsan/cub/copy.h>

WARPSAN_CUB_CLASS(DeviceMemcpy)
#else
#include_next <cub/device/device_memcpy.cuh>
#endif
