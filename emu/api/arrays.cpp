#include "emu/api/arrays.h"

#include <algorithm>

#include "emu/api/allocation.h"
#include "emu/api/capture.h"
#include "emu/api/copies.h"
#include "emu/api/devices.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

using Arrays = Registry<cudaArray_t, Array>;

void require_shape(cudaExtent extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  const bool layered = (flags & cudaArrayLayered) != 0;
  require(width != 0, "the width is 0");
  if ((flags & cudaArrayCubemap) != 0) {
    require(width == height && depth != 0 && (layered ? depth % 6 == 0 : depth == 6), "a cube has six square faces");
    require(width <= kMaxLayerSide && depth / 6 <= kMaxLayers, "the array is too large");
  } else if (layered) {
    require(depth != 0, "the array has no layers");
    require(std::max(width, height) <= kMaxLayerSide && depth <= kMaxLayers, "the array is too large");
  } else if (depth != 0) {
    require(height != 0, "the array has a depth, but no height");
    // A thin volume may be twice as deep.
    require(std::max(width, height) <= kMaxVolumeSide && depth <= 2 * kMaxVolumeSide, "the array is too large");
  } else {
    require(width <= kMaxTextureWidth && height <= kMaxTextureHeight, "the array is too large");
  }
}

cudaError_t create(const char* api, cudaArray_t* handle, const cudaChannelFormatDesc* format, cudaExtent extent,
                   unsigned flags) {
  return call(api, [&] {
    required(handle) = nullptr;
    forbid_unsafe_call_in_capture();
    require_shape(extent, flags);
    const auto array = std::make_shared<Array>();
    array->format = required(format);
    array->declared = extent;
    array->element_bytes = element_bytes(*format);
    array->extent = {allocation_size(array->element_bytes, extent.width, 1), std::max<std::size_t>(extent.height, 1),
                     std::max<std::size_t>(extent.depth, 1)};
    array->flags = flags;
    const std::size_t bytes = allocation_size(array->extent.width, array->extent.height, array->extent.depth);
    array->data = static_cast<std::byte*>(allocate(bytes, Space::global, emu::Family::internal).data());
    *handle = global<Arrays>().add(array);
  });
}

// A place in the first slice of an array, with x in bytes.
struct Corner {
  cudaArray_const_t array;
  std::size_t x, y;

  [[nodiscard]] emu::Region region(const emu::Extent& part) const { return array_of(array)->region({x, y, 0}, part); }

  // The older calls copy a run of bytes that may wrap from row to row.
  [[nodiscard]] emu::Region run(std::size_t bytes) const {
    const emu::Extent& whole = array_of(array)->extent;
    const emu::Region start = region({0});
    require(bytes <= ((whole.height - y) * whole.width) - x, "the copy leaves the array");
    return start;
  }
};

cudaError_t copy_to_array(const char* api, Corner to, emu::Region from, emu::Extent extent, cudaMemcpyKind kind,
                          Form form, cudaStream_t stream = nullptr) {
  return call(api, [&] { run_copy(make_copy(to.region(extent), from, extent, kind), form, stream); });
}

cudaError_t copy_from_array(const char* api, emu::Region to, Corner from, emu::Extent extent, cudaMemcpyKind kind,
                            Form form, cudaStream_t stream = nullptr) {
  return call(api, [&] { run_copy(make_copy(to, from.region(extent), extent, kind), form, stream); });
}

}  // namespace

emu::Region Array::region(cudaPos position, const emu::Extent& part) const {
  const auto fits = [](std::size_t start, std::size_t length, std::size_t limit) {
    return start <= limit && length <= limit - start;
  };
  require(fits(position.x, part.width, extent.width) && fits(position.y, part.height, extent.height) &&
              fits(position.z, part.depth, extent.depth),
          "the copy leaves the array");
  const std::size_t slice = extent.width * extent.height;
  return {data + position.x + (position.y * extent.width) + (position.z * slice), extent.width, slice};
}

std::shared_ptr<Array> array_of(cudaArray_const_t handle) {
  return global<Arrays>().at(const_cast<cudaArray_t>(handle));
}

std::size_t element_bytes(const cudaChannelFormatDesc& format) {
  const int bits = format.x;
  const bool known_channel = format.f < cudaChannelFormatKindNone &&
                             (bits == 16 || bits == 32 || (bits == 8 && format.f != cudaChannelFormatKindFloat));
  const bool known_count =
      format.z == format.w && (format.y == 0 ? format.z == 0 : format.y == bits && (format.z == 0 || format.z == bits));
  require(known_channel && known_count, "a format has 1, 2 or 4 equal channels of 8, 16 or 32 bits",
          cudaErrorInvalidChannelDescriptor);
  return (format.x + format.y + format.z + format.w) / 8;
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return create(__func__, array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return create(__func__, array, format, extent, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call(__func__, [&] {
    if (array == nullptr) return;
    forbid_unsafe_call_in_capture();
    std::byte* data = global<Arrays>().take(array)->data;
    synchronize_device(object_to_free(data, emu::Family::internal).device);
    emu::release(object_to_free(data, emu::Family::internal), host_thread().site);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return call(__func__, [&] {
    set_if_wanted(format, array_of(array)->format);
    set_if_wanted(extent, array_of(array)->declared);
    set_if_wanted(flags, array_of(array)->flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call(__func__, [&] { required(format) = array_of(array)->format; });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    run_copy(make_copy(Corner{to, x, y}.run(bytes), region_of(from), {bytes}, kind), Form::synchronous);
  });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return call(__func__, [&] {
    run_copy(make_copy(region_of(to), Corner{from, x, y}.run(bytes), {bytes}, kind), Form::synchronous);
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return copy_to_array(__func__, {to, x, y}, region_of(from, pitch), {width, height}, kind, Form::synchronous);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_array(__func__, {to, x, y}, region_of(from, pitch), {width, height}, kind, Form::asynchronous, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
  return copy_from_array(__func__, region_of(to, pitch), {from, x, y}, {width, height}, kind, Form::synchronous);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_from_array(__func__, region_of(to, pitch), {from, x, y}, {width, height}, kind, Form::asynchronous,
                         stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    const emu::Extent extent = {width, height};
    run_copy(
        make_copy(Corner{to, to_x, to_y}.region(extent), Corner{from, from_x, from_y}.region(extent), extent, kind),
        Form::synchronous);
  });
}
}

}  // namespace warpsan::api
