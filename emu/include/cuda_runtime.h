// The CUDA 13 runtime API, with its C++ conveniences.
#pragma once

// Programs test for this guard.
#define __CUDA_RUNTIME_H__

// Otherwise CCCL, on seeing our NVTX and fp8 headers, would expect all of NVIDIA's behind them.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif
#ifndef CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif

#include <channel_descriptor.h>
#include <cuda_runtime_api.h>
#include <driver_functions.h>
#include <library_types.h>
#include <vector_functions.h>

#ifdef __cplusplus
#include <warpsan/api/overloads.h>
#endif

#ifdef __CUDA__
#include <cuda_device_runtime_api.h>
#include <surface_indirect_functions.h>
#include <texture_indirect_functions.h>
#endif
