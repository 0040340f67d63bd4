// Programs include this for CUDA_VERSION, or expecting the runtime API. The driver API's functions are left undeclared,
// so that a program that calls one is told that warpsan lacks it.
#pragma once

#define CUDA_VERSION 13000

#include <cuda_runtime.h>

#include <stdint.h>
#include <stdlib.h>

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUstream_st* CUstream;
typedef struct CUevent_st* CUevent;
