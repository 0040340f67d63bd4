// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include <vector_types.h>
#include <warpsan/device/common.h>

// These are objects and not macros, because host code often has a local `dim3 blockDim` of its own.
#define WARPSAN_AXIS(special_register, axis)                 \
  __declspec(property(get = read_##axis)) unsigned int axis; \
  static WARPSAN_DEVICE unsigned int read_##axis() { return __nvvm_read_ptx_sreg_##special_register##_##axis(); }

#define WARPSAN_BUILTIN_VARIABLE(name, Type, special_register)       \
  namespace warpsan {                                                \
  struct Type {                                                      \
    WARPSAN_AXIS(special_register, x)                                \
    WARPSAN_AXIS(special_register, y)                                \
    WARPSAN_AXIS(special_register, z)                                \
    WARPSAN_DEVICE operator uint3() const { return uint3{x, y, z}; } \
    WARPSAN_DEVICE operator dim3() const { return dim3(x, y, z); }   \
  };                                                                 \
  }                                                                  \
  __attribute__((nodebug)) constexpr warpsan::Type name {}

WARPSAN_BUILTIN_VARIABLE(threadIdx, ThreadIndex, tid);
WARPSAN_BUILTIN_VARIABLE(blockIdx, BlockIndex, ctaid);
WARPSAN_BUILTIN_VARIABLE(blockDim, BlockDimensions, ntid);
WARPSAN_BUILTIN_VARIABLE(gridDim, GridDimensions, nctaid);

#undef WARPSAN_BUILTIN_VARIABLE
#undef WARPSAN_AXIS

constexpr int warpSize = 32;
