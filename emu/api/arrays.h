// CUDA arrays, which here are plain rows without padding.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

struct Array {
  static constexpr const char* kNoun = "array";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  // The part that starts at `position`, whose x is in bytes. Fails if `part` does not fit there.
  [[nodiscard]] emu::Region region(cudaPos position, const emu::Extent& part) const;

  std::byte* data = nullptr;
  cudaChannelFormatDesc format{};
  cudaExtent declared{};  // in elements, with 0 for a dimension that it lacks
  emu::Extent extent;     // in bytes and rows
  std::size_t element_bytes = 0;
  unsigned flags = 0;
};

std::shared_ptr<Array> array_of(cudaArray_const_t handle);

// Fails unless the hardware has such a format.
std::size_t element_bytes(const cudaChannelFormatDesc& format);

}  // namespace warpsan::api
