// Marks the part of a program that a profiler should record. Warpsan checks all of it regardless.
#pragma once

#include <driver_types.h>
#include <warpsan/api/declare.h>

WARPSAN_BEGIN_C
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);
WARPSAN_END_C
