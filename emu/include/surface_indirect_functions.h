// Reading and writing surface objects in device code. The x coordinate counts bytes.
#pragma once

#include <surface_types.h>
#include <warpsan/api/sampling.h>

// The variable arguments declare the coordinates, from which `row` and `slice` are computed.
#define WARPSAN_SURFACE(name, row, slice, ...)                                                              \
  template <class T>                                                                                        \
  WARPSAN_DEVICE void name##read(T* result, cudaSurfaceObject_t surface, __VA_ARGS__,                       \
                                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                     \
    const T* element = warpsan::sampling::surface_element<T>(surface, x, row, slice, mode);                 \
    *result = element != nullptr ? *element : T{};                                                          \
  }                                                                                                         \
  template <class T>                                                                                        \
  WARPSAN_DEVICE T name##read(cudaSurfaceObject_t surface, __VA_ARGS__,                                     \
                              cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                        \
    const T* element = warpsan::sampling::surface_element<T>(surface, x, row, slice, mode);                 \
    return element != nullptr ? *element : T{};                                                             \
  }                                                                                                         \
  template <class T>                                                                                        \
  WARPSAN_DEVICE void name##write(T value, cudaSurfaceObject_t surface, __VA_ARGS__,                        \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                    \
    if (T* element = warpsan::sampling::surface_element<T>(surface, x, row, slice, mode)) *element = value; \
  }
WARPSAN_SURFACE(surf1D, 0, 0, int x)
WARPSAN_SURFACE(surf2D, y, 0, int x, int y)
WARPSAN_SURFACE(surf3D, y, z, int x, int y, int z)
WARPSAN_SURFACE(surf1DLayered, 0, layer, int x, int layer)
WARPSAN_SURFACE(surf2DLayered, y, layer, int x, int y, int layer)
WARPSAN_SURFACE(surfCubemap, y, face, int x, int y, int face)
WARPSAN_SURFACE(surfCubemapLayered, y, face, int x, int y, int face)
#undef WARPSAN_SURFACE
