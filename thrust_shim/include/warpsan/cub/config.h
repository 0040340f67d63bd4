// Whether the CUB that the program uses gets checked calls. An older one runs its own kernels.
#pragma once

#include <cub/version.cuh>

#if defined(__CUDA__) && CUB_VERSION >= 101700
#define WARPSAN_CHECKS_CUB 1
#else
#define WARPSAN_CHECKS_CUB 0
#endif
