// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceFor PlainDeviceFor
#include_next <cub/device/device_for.cuh>
#undef DeviceFor

#include <warpsan/cub/for_each.h>

WARPSAN_CUB_CLASS(DeviceFor)
#else
#include_next <cub/device/device_for.cuh>
#endif
