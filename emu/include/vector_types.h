// The built-in vector types and dim3. Valid as C and as C++.
#pragma once

#include <host_defines.h>

#define WARPSAN_VECTOR4(name, element, alignment) \
  typedef struct __align__(alignment) name {      \
    element x, y, z, w;                           \
  } name

// Pairs and quadruples are aligned to their size, up to 16 bytes; the others, to one element.
#define WARPSAN_VECTORS(stem, element)                                    \
  typedef struct stem##1 { element x; }                                   \
  stem##1;                                                                \
  typedef struct __align__(2 * sizeof(element)) stem##2 { element x, y; } \
  stem##2;                                                                \
  typedef struct stem##3 { element x, y, z; }                             \
  stem##3;                                                                \
  WARPSAN_VECTOR4(stem##4, element, sizeof(element) < 8 ? 4 * sizeof(element) : 16)

// Quadruples of 8-byte elements also come with their alignment in the name.
#define WARPSAN_WIDE_VECTORS(stem, element)  \
  WARPSAN_VECTORS(stem, element);            \
  WARPSAN_VECTOR4(stem##4_16a, element, 16); \
  WARPSAN_VECTOR4(stem##4_32a, element, 32)

WARPSAN_VECTORS(char, signed char);
WARPSAN_VECTORS(uchar, unsigned char);
WARPSAN_VECTORS(short, short);
WARPSAN_VECTORS(ushort, unsigned short);
WARPSAN_VECTORS(int, int);
WARPSAN_VECTORS(uint, unsigned int);
WARPSAN_VECTORS(float, float);
WARPSAN_WIDE_VECTORS(long, long);
WARPSAN_WIDE_VECTORS(ulong, unsigned long);
WARPSAN_WIDE_VECTORS(longlong, long long);
WARPSAN_WIDE_VECTORS(ulonglong, unsigned long long);
WARPSAN_WIDE_VECTORS(double, double);

#undef WARPSAN_WIDE_VECTORS
#undef WARPSAN_VECTORS
#undef WARPSAN_VECTOR4

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned int width = 1, unsigned int height = 1, unsigned int depth = 1)
      : x(width), y(height), z(depth) {}
  __host__ __device__ constexpr dim3(uint3 extent) : x(extent.x), y(extent.y), z(extent.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
