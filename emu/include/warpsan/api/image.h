// What a texture or surface object's handle points to. The runtime fills it in, and device code samples by it.
#pragma once

#include <texture_types.h>

namespace warpsan {

struct Image {
  char* data;
  size_t row_pitch, slice_pitch;
  int size[3];  // in texels, each at least 1; the last counts layers or faces where there are any
  int channels, channel_bytes;
  cudaChannelFormatKind kind;
  cudaTextureDesc sampling;
};

}  // namespace warpsan
