// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceScan PlainDeviceScan
#include_next <cub/device/device_scan.cuh>
#undef DeviceScan

#include <warpsan/cub/scan.h>

WARPSAN_CUB_CLASS(DeviceScan)
#else
#include_next <cub/device/device_scan.cuh>
#endif
