// make_int2() and its kin. Valid as C and as C++.
#pragma once

#include <vector_types.h>

#define WARPSAN_MAKE(type, parameters, ...)                           \
  static __inline__ __host__ __device__ type make_##type parameters { \
    type made = {__VA_ARGS__};                                        \
    return made;                                                      \
  }
#define WARPSAN_MAKE4(type, T) WARPSAN_MAKE(type, (T x, T y, T z, T w), x, y, z, w)
#define WARPSAN_MAKERS(stem, T)                   \
  WARPSAN_MAKE(stem##1, (T x), x)                 \
  WARPSAN_MAKE(stem##2, (T x, T y), x, y)         \
  WARPSAN_MAKE(stem##3, (T x, T y, T z), x, y, z) \
  WARPSAN_MAKE4(stem##4, T)
#define WARPSAN_WIDE_MAKERS(stem, T) \
  WARPSAN_MAKERS(stem, T)            \
  WARPSAN_MAKE4(stem##4_16a, T)      \
  WARPSAN_MAKE4(stem##4_32a, T)

WARPSAN_MAKERS(char, signed char)
WARPSAN_MAKERS(uchar, unsigned char)
WARPSAN_MAKERS(short, short)
WARPSAN_MAKERS(ushort, unsigned short)
WARPSAN_MAKERS(int, int)
WARPSAN_MAKERS(uint, unsigned int)
WARPSAN_MAKERS(float, float)
WARPSAN_WIDE_MAKERS(long, long)
WARPSAN_WIDE_MAKERS(ulong, unsigned long)
WARPSAN_WIDE_MAKERS(longlong, long long)
WARPSAN_WIDE_MAKERS(ulonglong, unsigned long long)
WARPSAN_WIDE_MAKERS(double, double)

#undef WARPSAN_WIDE_MAKERS
#undef WARPSAN_MAKERS
#undef WARPSAN_MAKE4
#undef WARPSAN_MAKE
