// Complex numbers as float2 and double2. Valid as C and as C++.
#pragma once

#include <math.h>
#include <vector_types.h>

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define WARPSAN_SHARED static __inline__ __host__ __device__
#define WARPSAN_COMPLEX(C, T, f)                                                                          \
  WARPSAN_SHARED C make_##C(T real, T imaginary) {                                                        \
    C made = {real, imaginary};                                                                           \
    return made;                                                                                          \
  }                                                                                                       \
  WARPSAN_SHARED T cuCreal##f(C a) { return a.x; }                                                        \
  WARPSAN_SHARED T cuCimag##f(C a) { return a.y; }                                                        \
  WARPSAN_SHARED T cuCabs##f(C a) { return hypot##f(a.x, a.y); }                                          \
  WARPSAN_SHARED C cuConj##f(C a) { return make_##C(a.x, -a.y); }                                         \
  WARPSAN_SHARED C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                         \
  WARPSAN_SHARED C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                         \
  WARPSAN_SHARED C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  WARPSAN_SHARED C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }                     \
  /* Dividing both operands by the divisor's length first keeps its square from overflowing. */           \
  WARPSAN_SHARED C cuCdiv##f(C a, C b) {                                                                  \
    const T length = cuCabs##f(b);                                                                        \
    return cuCmul##f(make_##C(a.x / length, a.y / length), make_##C(b.x / length, -b.y / length));        \
  }

WARPSAN_COMPLEX(cuFloatComplex, float, f)
WARPSAN_COMPLEX(cuDoubleComplex, double, )

WARPSAN_SHARED cuComplex make_cuComplex(float real, float imaginary) { return make_cuFloatComplex(real, imaginary); }
WARPSAN_SHARED cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_cuDoubleComplex(a.x, a.y); }
WARPSAN_SHARED cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_cuFloatComplex((float)a.x, (float)a.y);
}

#undef WARPSAN_COMPLEX
#undef WARPSAN_SHARED
