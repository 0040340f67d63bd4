// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceRunLengthEncode PlainDeviceRunLengthEncode
#include_next <cub/device/device_run_length_encode.cuh>
#undef DeviceRunLengthEncode

#include <warpsan/cub/runs.h>

WARPSAN_CUB_CLASS(DeviceRunLengthEncode)
#else
#include_next <cub/device/device_run_length_encode.cuh>
#endif
