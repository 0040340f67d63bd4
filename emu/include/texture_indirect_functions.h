// Reading texture objects in device code.
#pragma once

#include <warpsan/api/sampling.h>

template <class T>
WARPSAN_DEVICE T tex1Dfetch(cudaTextureObject_t texture, int x) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  return x >= 0 && x < image.size[0] ? fetch<T>(image, fixed(x), fixed(0), fixed(0)) : T{};
}

template <class T>
WARPSAN_DEVICE T tex1D(cudaTextureObject_t texture, float x) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  return fetch<T>(image, span(image, 0, x), fixed(0), fixed(0));
}

template <class T>
WARPSAN_DEVICE T tex2D(cudaTextureObject_t texture, float x, float y) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  return fetch<T>(image, span(image, 0, x), span(image, 1, y), fixed(0));
}

template <class T>
WARPSAN_DEVICE T tex3D(cudaTextureObject_t texture, float x, float y, float z) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  return fetch<T>(image, span(image, 0, x), span(image, 1, y), span(image, 2, z));
}

template <class T>
WARPSAN_DEVICE T tex1DLayered(cudaTextureObject_t texture, float x, int layer) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  return fetch<T>(image, span(image, 0, x), fixed(0), fixed(clamp(layer, image.size[2])));
}

template <class T>
WARPSAN_DEVICE T tex2DLayered(cudaTextureObject_t texture, float x, float y, int layer) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  return fetch<T>(image, span(image, 0, x), span(image, 1, y), fixed(clamp(layer, image.size[2])));
}

template <class T>
WARPSAN_DEVICE T texCubemapLayered(cudaTextureObject_t texture, float x, float y, float z, int layer) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  return fetch_from_cube<T>(image, x, y, z, layer);
}

template <class T>
WARPSAN_DEVICE T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  using namespace warpsan::sampling;
  const warpsan::Image& image = image_of(texture);
  const Span across = span(image, 0, x, true), down = span(image, 1, y, true);
  return assemble<T>([&](int i) __attribute__((nodebug)) {
    return channel_at(image, i == 1 || i == 2 ? across.second : across.first, i < 2 ? down.second : down.first, 0,
                      channel);
  });
}

template <class T>
WARPSAN_DEVICE T texCubemap(cudaTextureObject_t texture, float x, float y, float z) {
  return texCubemapLayered<T>(texture, x, y, z, 0);
}

// Each also has a form that returns its result through a pointer.
#define WARPSAN_THROUGH_POINTER(name)                                                            \
  template <class T, class... Coordinates>                                                       \
  WARPSAN_DEVICE void name(T* result, cudaTextureObject_t texture, Coordinates... coordinates) { \
    *result = name<T>(texture, coordinates...);                                                  \
  }
WARPSAN_THROUGH_POINTER(tex1Dfetch)
WARPSAN_THROUGH_POINTER(tex1D)
WARPSAN_THROUGH_POINTER(tex2D)
WARPSAN_THROUGH_POINTER(tex3D)
WARPSAN_THROUGH_POINTER(tex1DLayered)
WARPSAN_THROUGH_POINTER(tex2DLayered)
WARPSAN_THROUGH_POINTER(texCubemapLayered)
WARPSAN_THROUGH_POINTER(tex2Dgather)
WARPSAN_THROUGH_POINTER(texCubemap)
#undef WARPSAN_THROUGH_POINTER
