// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include <vector_types.h>
#include <warpsan/device/common.h>

// Nothing defines these: emu/compiler/ptx turns each use into reads of a special register.
extern __device__ const uint3 threadIdx, blockIdx;
extern __device__ const dim3 blockDim, gridDim;

constexpr int warpSize = 32;
