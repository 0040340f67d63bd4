// The CUDA 13 runtime API, with its C++ conveniences.
#pragma once

// Programs test for this guard.
#define __CUDA_RUNTIME_H__

#include <channel_descriptor.h>
#include <cuda_runtime_api.h>
#include <driver_functions.h>
#include <library_types.h>
#include <vector_functions.h>

#ifdef __cplusplus
#include <warpsan/api/overloads.h>
#endif
