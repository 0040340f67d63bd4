// Whether the CUB that the program uses gets checked calls. An older one runs its own kernels, as any does for a
// program that defines WARPSAN_CHECKS_CUB as 0.
#pragma once

#include <cub/version.cuh>

#ifndef WARPSAN_CHECKS_CUB
#if defined(__CUDA__) && CUB_VERSION >= 101700
#define WARPSAN_CHECKS_CUB 1
#else
#define WARPSAN_CHECKS_CUB 0
#endif
#endif
