// What describes a surface object. Valid C and C++.
#pragma once

typedef unsigned long long cudaSurfaceObject_t;

typedef enum cudaSurfaceBoundaryMode {
  cudaBoundaryModeZero,
  cudaBoundaryModeClamp,
  cudaBoundaryModeTrap,
} cudaSurfaceBoundaryMode;

typedef enum cudaSurfaceFormatMode {
  cudaFormatModeForced,
  cudaFormatModeAuto,
} cudaSurfaceFormatMode;
