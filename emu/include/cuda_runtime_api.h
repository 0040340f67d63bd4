// The C interface of the CUDA 13 runtime.
#pragma once

// Programs test for this guard.
#define __CUDA_RUNTIME_API_H__

#define CUDART_VERSION 13000

#include <warpsan/api/device_calls.h>
#include <warpsan/api/graph_calls.h>
#include <warpsan/api/graph_node_calls.h>
#include <warpsan/api/launch_calls.h>
#include <warpsan/api/memory_calls.h>

WARPSAN_BEGIN_C
#define WARPSAN_ABSENT(name, ...) cudaError_t name(__VA_ARGS__);
#include <warpsan/api/absent_calls.def>
#undef WARPSAN_ABSENT
WARPSAN_END_C
