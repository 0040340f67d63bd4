// CUDA's declaration specifiers. Outside a CUDA compilation they vanish, so that shared headers compile as C or C++.
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#ifdef __CUDA_ARCH__
// Clang puts other const variables in constant memory too, and only these count towards CUDA's limit.
#define __constant__ __attribute__((constant, annotate("warpsan.constant")))
#else
#define __constant__ __attribute__((constant))
#endif
// Clang has managed variables for HIP only, so the compiler finds them by this annotation.
#define __managed__ __attribute__((device, annotate("warpsan.managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((annotate("warpsan.cluster_dims", ##__VA_ARGS__)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

// Such a parameter is used where it lies. Every thread has a copy of any other.
#ifdef __CUDA_ARCH__
#define __grid_constant__ __attribute__((annotate("warpsan.grid_constant")))
#else
#define __grid_constant__
#endif

// Hints to NVIDIA's code generator, which change no result.
#define __maxnreg__(registers)
#define __inline_hint__
#define __nv_pure__
#define __device_builtin__

// Calling conventions, which are empty everywhere but on Windows.
#define CUDARTAPI
#define CUDARTAPI_CDECL
