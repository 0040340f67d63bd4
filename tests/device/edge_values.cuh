// Floating-point operands: zeros, subnormals, limits, ties, infinities and NaN.
#pragma once

#include <cfloat>
#include <cmath>

__device__ float floats[] = {0.0f,    -0.0f,    1e-45f,  -1e-39f, FLT_MIN, 0.1f,    0.5f,     -0.5f,     0.9f,
                             1.0f,    -1.0f,    1.5f,    -2.5f,   3.0f,    30.25f,  -100.7f,  2049.0f,   65520.0f,
                             0x1p31f, -0x1p31f, 0x1p32f, 0x1p63f, -1e30f,  FLT_MAX, INFINITY, -INFINITY, NAN};
__device__ double doubles[] = {0.0,    -0.0,   5e-324,    -1e-310,      1e-40,        0.1,         0.5,
                               -0.5,   0.9,    1.0,       -1.0,         1.5,          -2.5,        3.0,
                               30.25,  -100.7, 2049.0001, 65519.999999, 0x1p31 - 0.5, -0x1p31 - 1, 0x1p32,
                               0x1p63, -1e300, DBL_MAX,   INFINITY,     -INFINITY,    NAN};
constexpr int edge_count = 27;

__device__ float few_floats[] = {0.0f, -0.0f, 1e-45f, 0.1f, -3.0f, FLT_MAX, INFINITY, NAN};
__device__ double few_doubles[] = {0.0, -0.0, 5e-324, 0.1, -3.0, DBL_MAX, INFINITY, NAN};
constexpr int pair_count = 8 * 8;

__device__ float fused_floats[] = {-0.0f, 0.1f, -3.0f, FLT_MAX};
__device__ double fused_doubles[] = {-0.0, 0.1, -3.0, DBL_MAX};
constexpr int triple_count = 4 * 4 * 4;

__device__ long long integers[] = {0,
                                   -1,
                                   2049,
                                   65520,
                                   16777217,
                                   -16777219,
                                   0x7fffffff,
                                   0x80000000,
                                   0x20000000000001,
                                   0x4040000000000001,
                                   ~0ULL >> 1,
                                   -0x7fffffffffffffff - 1};
constexpr int integer_count = 12;

#define IN_EACH_MODE(function, ...)                                                                        \
  EXACT(function##_rn(__VA_ARGS__)), EXACT(function##_rz(__VA_ARGS__)), EXACT(function##_ru(__VA_ARGS__)), \
      EXACT(function##_rd(__VA_ARGS__))
