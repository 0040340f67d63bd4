// The CUDA 13 driver API. Valid C and C++.
#pragma once

// Programs test for this guard.
#define __cuda_cuda_h__

// Some programs include this file and expect the runtime API.
#include <cuda_runtime.h>
#include <warpsan/driver/calls.h>

#ifndef CUDAAPI
#define CUDAAPI
#endif
#ifndef CUDA_CB
#define CUDA_CB
#endif

#define cuGraphInstantiate cuGraphInstantiateWithFlags
