// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceTransform PlainDeviceTransform
#include_next <cub/device/device_transform.cuh>
#undef DeviceTransform

#include <warpsan/cub/transform.h>

WARPSAN_CUB_CLASS(DeviceTransform)
#else
#include_next <cub/device/device_transform.cuh>
#endif
