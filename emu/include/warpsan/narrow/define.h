// Defines one 16-bit floating-point type, its pair type and their functions. cuda_fp16.h and cuda_bf16.h each include
// this once, after setting these macros:
//
//   WARPSAN_FORMAT                     a warpsan::Narrow
//   WARPSAN_ONE, WARPSAN_TWO           the scalar and pair types; with _RAW, their plain twins
//   WARPSAN_NAME(before, after)        a function's name, with the format's name in the middle
//   WARPSAN_DUPLICATE                  the name of the function that makes a pair of one value
//   WARPSAN_ADD_ONE, WARPSAN_ADD_TWO   the AtomicOp that adds each type
//   WARPSAN_WITH_*                     which implicit conversions and operators the user has left on
#ifdef WARPSAN_FORMAT

#include <vector_types.h>
#include <warpsan/device/common.h>
#include <warpsan/device/saturate.h>
#include <warpsan/math_calls.h>

// Each part needs the one before.
#include <warpsan/narrow/types.h>

#include <warpsan/narrow/conversions.h>

#include <warpsan/narrow/arithmetic.h>

#ifdef __CUDA__
#define WARPSAN_COLLECTIVES(T, op)                                                                         \
  WARPSAN_SHUFFLES(T)                                                                                      \
  WARPSAN_DEVICE T atomicAdd(T* address, T value) {                                                        \
    return warpsan::device::relaxed_atomic(address, warpsan::AtomicOp::op, warpsan::Scope::device, value); \
  }
WARPSAN_COLLECTIVES(WARPSAN_ONE, WARPSAN_ADD_ONE)
WARPSAN_COLLECTIVES(WARPSAN_TWO, WARPSAN_ADD_TWO)
#undef WARPSAN_COLLECTIVES
#endif

#undef WARPSAN_FORMAT
#undef WARPSAN_ONE
#undef WARPSAN_ONE_RAW
#undef WARPSAN_TWO
#undef WARPSAN_TWO_RAW
#undef WARPSAN_NAME
#undef WARPSAN_DUPLICATE
#undef WARPSAN_ADD_ONE
#undef WARPSAN_ADD_TWO
#undef WARPSAN_WITH_CONVERSIONS
#undef WARPSAN_WITH_ONE_OPERATORS
#undef WARPSAN_WITH_TWO_OPERATORS
#endif
