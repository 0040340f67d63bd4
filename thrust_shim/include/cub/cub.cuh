// Early versions reach their device headers by relative paths, which would pass by the ones that stand in for them.
#pragma once

#include <warpsan/cub/config.h>

#if WARPSAN_CHECKS_CUB && CUB_VERSION < 200400
#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_spmv.cuh>
#if CUB_VERSION >= 200100
#include <cub/device/device_memcpy.cuh>
#endif
#if CUB_VERSION >= 200200
#include <cub/device/device_copy.cuh>
#endif
#endif

#include_next <cub/cub.cuh>
