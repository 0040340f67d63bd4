// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceCopy PlainDeviceCopy
#include_next <cub/device/device_copy.cuh>
#undef DeviceCopy

#include <warpsan/cub/copy.h>

WARPSAN_CUB_CLASS(DeviceCopy)
#else
#include_next <cub/device/device_copy.cuh>
#endif
