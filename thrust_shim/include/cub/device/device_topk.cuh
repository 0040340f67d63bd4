// See <warpsan/cub/call.h>.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB
#define DeviceTopK PlainDeviceTopK
#include_next <cub/device/device_topk.cuh>
#undef DeviceTopK

#include <warpsan/cub/top_k.h>

WARPSAN_CUB_CLASS(DeviceTopK)
#else
#include_next <cub/device/device_topk.cuh>
#endif
