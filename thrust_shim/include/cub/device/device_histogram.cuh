// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceHistogram PlainDeviceHistogram
#include_next <cub/device/device_histogram.cuh>
#undef DeviceHistogram

#include <warpsan/cub/histogram.h>

WARPSAN_CUB_CLASS(DeviceHistogram)
#else
#include_next <cub/device/device_histogram.cuh>
#endif
