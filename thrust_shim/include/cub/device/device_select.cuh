// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceSelect PlainDeviceSelect
#include_next <cub/device/device_select.cuh>
#undef DeviceSelect

#include <warpsan/cub/select.h>

WARPSAN_CUB_CLASS(DeviceSelect)
#else
#include_next <cub/device/device_select.cuh>
#endif
