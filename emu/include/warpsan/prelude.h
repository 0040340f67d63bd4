// What every .cu file sees before its first line, on both sides: the same names that nvcc declares unasked.
// Every compilation parses this twice, so whatever a program must include for itself stays out.
#pragma once

#ifndef __CUDACC__
#define __CUDACC__
#endif

#include <host_defines.h>

// A promise that a checker must not believe. Clang also crashes where the alignment is not a plain constant, as nvcc
// allows.
#define __builtin_assume_aligned(pointer, ...) (const_cast<void*>(static_cast<const volatile void*>(pointer)))

// These two come first: the C++ library copies into `std` only the overloads that it has already seen.
#include <warpsan/device/c_library.h>
#include <warpsan/device/c_math.h>

// std::invoke_result and its kin try a call inside a function, where a __device__ functor is out of reach unless that
// function is for both sides. <type_traits> also declares swap(), so its definition must agree.
#include <cstddef>
#pragma clang force_cuda_host_device begin
#include <bits/move.h>

#include <type_traits>
#pragma clang force_cuda_host_device end

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <utility>

#include <cuda_runtime.h>
#include <vector_functions.h>
#include <warpsan/device/aligned_new.h>
#include <warpsan/device/atomics.h>
#include <warpsan/device/builtin_variables.h>
#include <warpsan/device/clusters.h>
#include <warpsan/device/cuda_math.h>
#include <warpsan/device/float_intrinsics.h>
#include <warpsan/device/integer_intrinsics.h>
#include <warpsan/device/memory.h>
#include <warpsan/device/min_max.h>
#include <warpsan/device/ordered_atomics.h>
#include <warpsan/device/simd_intrinsics.h>
#include <warpsan/device/synchronization.h>
#include <warpsan/device/warp.h>
#include <warpsan/driver/basics.h>  // libcu++ reads CUDA_VERSION under clang
#include <warpsan/fix_its.h>
#include <warpsan/lambda_traits.h>

// What the compiler calls to multiply and divide complex numbers. It needs the mathematics above.
#include <__clang_cuda_complex_builtins.h>
