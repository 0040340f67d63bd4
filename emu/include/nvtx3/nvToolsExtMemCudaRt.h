// Programs include this for the pool annotations of <nvtx3/nvToolsExtMem.h>.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExtMem.h>
