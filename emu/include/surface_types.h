// What describes a surface object. Valid C and C++.
#pragma once

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-enum-initial-value, readability-identifier-naming)
typedef unsigned long long cudaSurfaceObject_t;

typedef enum cudaSurfaceBoundaryMode {
  cudaBoundaryModeZero,
  cudaBoundaryModeClamp,
  cudaBoundaryModeTrap,
} cudaSurfaceBoundaryMode;
// NOLINTEND(modernize-*, performance-enum-size, readability-enum-initial-value, readability-identifier-naming)
