// Texture filtering and addressing, as "Texture Fetching" in the CUDA programming guide describes them. Texels are read
// with non-coherent loads, so that they are checked like __ldg's.
#pragma once

#include <channel_descriptor.h>
#include <warpsan/api/image.h>
#include <warpsan/device/common.h>
#include <warpsan/math_calls.h>

namespace warpsan {
namespace sampling {

WARPSAN_DEVICE const Image& image_of(unsigned long long handle) {
  // Through a null handle the read stays checked, and so is reported.
  const void* address = reinterpret_cast<const void*>(handle);
  if (handle == 0) static_cast<void>(*static_cast<const volatile char*>(address));
  return *static_cast<const Image*>(__warpsan_unchecked(address));
}

WARPSAN_DEVICE int clamp(int index, int size) { return index < 0 ? 0 : (index < size ? index : size - 1); }

// The texel that an index stands for, or -1 for the border. Only normalised coordinates can wrap or mirror.
WARPSAN_DEVICE int resolve(const Image& image, int axis, int index) {
  const int size = image.size[axis];
  if (index >= 0 && index < size) return index;
  const cudaTextureAddressMode mode = image.sampling.addressMode[axis];
  if (mode == cudaAddressModeBorder) return -1;
  if (mode == cudaAddressModeClamp || image.sampling.normalizedCoords == 0) return clamp(index, size);
  const int period = mode == cudaAddressModeWrap ? size : 2 * size;
  const int phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// One channel as a fetch returns it: an extended integer, or the bits of a float.
WARPSAN_DEVICE unsigned channel_at(const Image& image, int x, int y, int z, int channel) {
  if (channel >= image.channels) return 0;
  if ((x | y | z) < 0) return device::to_bits(image.sampling.borderColor[channel]);
  const size_t column = (static_cast<size_t>(x) * image.channels + channel) * image.channel_bytes;
  const void* address = __warpsan_non_coherent(image.data + z * image.slice_pitch + y * image.row_pitch + column);
  if (image.channel_bytes == 4) return *reinterpret_cast<const unsigned*>(address);

  const int bits = 8 * image.channel_bytes;
  const unsigned raw =
      bits == 8 ? *reinterpret_cast<const unsigned char*>(address) : *reinterpret_cast<const unsigned short*>(address);
  if (image.kind == cudaChannelFormatKindFloat) return device::to_bits(__warpsan_math_widen(raw, Narrow::half));
  const bool is_signed = image.kind == cudaChannelFormatKindSigned;
  const int value = is_signed ? static_cast<int>(raw << (32 - bits)) >> (32 - bits) : static_cast<int>(raw);
  if (image.sampling.readMode == cudaReadModeElementType) return value;
  const int greatest = (1 << (is_signed ? bits - 1 : bits)) - 1;
  return device::to_bits(__builtin_fmaxf(static_cast<float>(value) / static_cast<float>(greatest), -1.0F));
}

// The two texels along one axis that a fetch blends, and the second one's weight.
struct Span {
  int first, second;
  float weight;
};

WARPSAN_DEVICE Span fixed(int index) { return {index, index, 0}; }

WARPSAN_DEVICE Span span(const Image& image, int axis, float coordinate, bool linear) {
  constexpr double kFar = 1 << 30;
  double position = coordinate != coordinate ? 0 : coordinate;
  if (image.sampling.normalizedCoords != 0) position *= image.size[axis];
  position = __builtin_fmin(__builtin_fmax(position, -kFar), kFar);
  // The hardware keeps 8 bits of the weight.
  if (linear) position = __builtin_floor((position - 0.5) * 256 + 0.5) / 256;
  const double whole = __builtin_floor(position);
  const int index = static_cast<int>(whole);
  return {resolve(image, axis, index), resolve(image, axis, index + 1),
          linear ? static_cast<float>(position - whole) : 0};
}

WARPSAN_DEVICE Span span(const Image& image, int axis, float coordinate) {
  return span(image, axis, coordinate, image.sampling.filterMode == cudaFilterModeLinear);
}

// A texel with no weight is not read.
WARPSAN_DEVICE unsigned blend(const Image& image, Span x, Span y, Span z, int channel) {
  if (x.weight + y.weight + z.weight == 0) return channel_at(image, x.first, y.first, z.first, channel);
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const bool right = (corner & 1) != 0, below = (corner & 2) != 0, behind = (corner & 4) != 0;
    const float weight =
        (right ? x.weight : 1 - x.weight) * (below ? y.weight : 1 - y.weight) * (behind ? z.weight : 1 - z.weight);
    if (weight == 0) continue;
    const unsigned bits =
        channel_at(image, right ? x.second : x.first, below ? y.second : y.first, behind ? z.second : z.first, channel);
    sum += static_cast<double>(weight) * device::from_bits<float>(bits);
  }
  return device::to_bits(static_cast<float>(sum));
}

// Builds a scalar or vector from `bits_of(channel)`.
template <class T, class BitsOf>
WARPSAN_DEVICE T assemble(BitsOf bits_of) {
  using Channel = typename ChannelOf<T>::Type;
  constexpr int kCount = sizeof(T) / (sizeof(Channel));
  T result;
  for (int i = 0; i < kCount; ++i) reinterpret_cast<Channel*>(&result)[i] = device::from_bits<Channel>(bits_of(i));
  return result;
}

template <class T>
WARPSAN_DEVICE T fetch(const Image& image, Span x, Span y, Span z) {
  return assemble<T>([&](int channel) __attribute__((nodebug)) { return blend(image, x, y, z, channel); });
}

// The axis of greatest magnitude picks the face, and the other two the place on it.
template <class T>
WARPSAN_DEVICE T fetch_from_cube(const Image& image, float x, float y, float z, int layer) {
  const float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
  const int axis = az >= ax && az >= ay ? 2 : (ay >= ax ? 1 : 0);
  const float major = axis == 0 ? x : (axis == 1 ? y : z);
  const float s = axis == 0 ? -z / major : x / (axis == 1 ? ay : major);
  const float t = axis == 1 ? z / major : -y / __builtin_fabsf(major);
  const float half = image.sampling.normalizedCoords != 0 ? 0.5F : 0.5F * static_cast<float>(image.size[0]);
  const int face = 6 * clamp(layer, image.size[2] / 6) + 2 * axis + (major < 0 ? 1 : 0);
  return fetch<T>(image, span(image, 0, (s + 1) * half), span(image, 1, (t + 1) * half), fixed(face));
}

// Null if the access is to be dropped. One that a GPU would trap lands just past the array, where it is reported.
template <class T>
WARPSAN_DEVICE T* surface_element(unsigned long long handle, int x_bytes, int y, int z, cudaSurfaceBoundaryMode mode) {
  const Image& image = image_of(handle);
  const int last_x = static_cast<int>(image.row_pitch - sizeof(T));
  const int inside_x = clamp(x_bytes, last_x + 1), inside_y = clamp(y, image.size[1]),
            inside_z = clamp(z, image.size[2]);
  if (mode == cudaBoundaryModeClamp || (inside_x == x_bytes && inside_y == y && inside_z == z)) {
    return reinterpret_cast<T*>(image.data + inside_z * image.slice_pitch + inside_y * image.row_pitch + inside_x);
  }
  return mode == cudaBoundaryModeZero ? nullptr : reinterpret_cast<T*>(image.data + image.size[2] * image.slice_pitch);
}

}  // namespace sampling
}  // namespace warpsan
