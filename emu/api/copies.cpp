// Copies and fills. Which of them block the host follows "API synchronization behavior" in the runtime API's manual.
#include "emu/api/copies.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "emu/api/allocation.h"
#include "emu/api/arrays.h"
#include "emu/api/devices.h"
#include "emu/api/ordering.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/instances.h"

namespace warpsan::api {
namespace {

Space space_of(const emu::Region& region) {
  const emu::Object* object = object_at(region.start);
  return object != nullptr ? object->space : Space::none;
}

bool on_device(Space space) { return space == Space::global || space == Space::constant; }
bool on_host(Space space) { return space == Space::none || space == Space::pinned; }

// From the region's first byte to just past its last. It stops at SIZE_MAX.
std::size_t span_of(const emu::Region& region, const emu::Extent& extent) {
  using Wide = unsigned __int128;
  const auto capped = [](Wide bytes) { return std::min<Wide>(bytes, SIZE_MAX); };
  return capped(capped(Wide{extent.depth - 1} * region.slice_pitch) +
                capped(Wide{extent.height - 1} * region.row_pitch) + extent.width);
}

// False if the detectors will reject the access.
bool is_sound(const emu::Region& region, const emu::Extent& extent) {
  return object_at(region.start) == nullptr || live_object_at(region.start, span_of(region, extent)) != nullptr;
}

void require_rows(const emu::Region& region, const emu::Extent& extent, cudaError_t error) {
  require(region.start != nullptr, "a pointer is null");
  require(extent.height == 1 || extent.width <= region.row_pitch, "the width is greater than a pitch", error);
}

void require_copyable(const emu::Region& region, const emu::Extent& extent) {
  require_rows(region, extent, cudaErrorInvalidPitchValue);
  const emu::Object* object = live_object_at(region.start);
  require(object == nullptr || object->family != emu::Family::device_heap,
          "memory from malloc or new in device code cannot be copied by the runtime, only by a kernel");
}

// Memory that the program allocated itself has bounds too. The copy goes only as far as they do.
void keep_within_host_object(emu::Region& region, const emu::Extent& extent, emu::OperandUse use) {
  const emu::Object* object = object_at(region.start);
  if (object != nullptr && object->family != emu::Family::registered) return;
  region.reach =
      emu::hooks::on_host_range(host_thread().api, region.start, span_of(region, extent), use, host_thread().site);
}

void require_reachable(const emu::Region& region, const char* otherwise) {
  if (space_of(region) != Space::none) return;
  emu::hooks::on_bad_api_pointer(host_thread().api, region.start, otherwise, host_thread().site);
  fail_as_reported(cudaErrorInvalidValue);
}

bool blocks_host(Form form, Space to, Space from) {
  if (form == Form::synchronous) return !on_device(to) || !on_device(from);
  return to == Space::none || (on_host(to) && on_host(from));
}

// A synchronous copy from pageable memory waits for the stream's earlier work, and returns once its source is in the
// driver's staging buffer. The bytes reach the device later, so the host does not follow the write.
void run_staged_copy(emu::Copy copy, Stream& stream) {
  copy.outlasts_its_call = true;
  wait_for(enqueue(stream, emu::Marker{}));
  const emu::OperationRef operation = enqueue(stream, std::move(copy));
  const WithoutApiLock unlocked;
  emu::wait_without_ordering(operation);
}

// An offset beyond the variable could land in another object, so it stops at the end, where the detectors report it.
emu::Region region_of_symbol(const void* symbol, std::size_t offset) {
  const emu::Variable& variable = variable_of(symbol);
  return region_of(emu::address_on(host_thread().device, variable) + std::min<std::size_t>(offset, variable.size));
}

cudaError_t copy_rows(const char* api, emu::Region to, emu::Region from, emu::Extent extent, cudaMemcpyKind kind,
                      Form form, cudaStream_t stream = nullptr) {
  return call(api, [&] {
    for (const std::size_t pitch : {to.row_pitch, from.row_pitch})
      require(extent.height != 1 || pitch == 0 || extent.width <= pitch, "the width is greater than a pitch");
    run_copy(make_copy(to, from, extent, kind), form, stream);
  });
}

cudaError_t fill_rows(const char* api, emu::Region to, emu::Extent extent, int value, Form form,
                      cudaStream_t stream = nullptr) {
  return call(api, [&] { run_fill(make_fill(to, extent, static_cast<unsigned char>(value), 1), form, stream); });
}

cudaError_t fill_box(const char* api, const cudaPitchedPtr& to, cudaExtent extent, int value, Form form,
                     cudaStream_t stream = nullptr) {
  return call(api, [&] {
    const emu::Extent box = {extent.width, extent.height, extent.depth};
    require_box(to, {}, box, cudaErrorInvalidValue);
    run_fill(make_fill(pitched_region(to), box, static_cast<unsigned char>(value), 1), form, stream);
  });
}

cudaMemcpy3DPeerParms linear_peer_copy(void* to, int to_device, const void* from, int from_device, std::size_t bytes) {
  return {nullptr,
          {},
          {const_cast<void*>(from), bytes, bytes, 1},
          from_device,
          nullptr,
          {},
          {to, bytes, bytes, 1},
          to_device,
          {bytes, 1, 1}};
}

emu::Copy make_peer_copy(const cudaMemcpy3DPeerParms& copy) {
  valid_device(copy.srcDevice);
  valid_device(copy.dstDevice);
  return make_copy({copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray, copy.dstPos, copy.dstPtr, copy.extent,
                    cudaMemcpyDeviceToDevice});
}

Stream& default_stream_on(int device) {
  const int current = std::exchange(host_thread().device, device);
  Stream& stream = stream_of(nullptr);
  host_thread().device = current;
  return stream;
}

// The synchronous form does not block the host, but is serialised with the default streams of all devices involved.
void run_peer_copy(const cudaMemcpy3DPeerParms& parameters) {
  emu::Copy copy = make_peer_copy(parameters);
  Stream& own = stream_of(nullptr);
  const std::array others = {&default_stream_on(parameters.srcDevice), &default_stream_on(parameters.dstDevice)};
  for (Stream* other : others) enqueue(own, emu::Marker{}, {enqueue(*other, emu::Marker{})});
  run_copy(std::move(copy), Form::synchronous);
  for (Stream* other : others) enqueue(*other, emu::Marker{}, {own.queue->last()});
}

}  // namespace

void require_box(const cudaPitchedPtr& pitched, cudaPos position, const emu::Extent& box,
                 cudaError_t if_slices_overlap) {
  if (is_empty(box)) return;
  require(box.height == 1 || box.width <= pitched.pitch, "the width is greater than a pitch", if_slices_overlap);
  require(box.depth == 1 || box.height <= pitched.ysize, "the height is greater than a slice's", if_slices_overlap);
  require(pitched.pitch == 0 || position.x + box.width <= pitched.pitch, "the copy leaves its rows");
  require(pitched.ysize == 0 || position.y + box.height <= pitched.ysize, "the copy leaves its slices");
}

emu::Region pitched_region(const cudaPitchedPtr& pitched, cudaPos position) {
  emu::Region region = region_of(pitched.ptr, pitched.pitch, pitched.pitch * pitched.ysize);
  if (region.start != nullptr)
    region.start += position.x + (position.y * region.row_pitch) + (position.z * region.slice_pitch);
  return region;
}

void snapshot_source(emu::Copy& copy) {
  const auto [width, height, depth] = copy.extent;
  copy.staging = std::make_shared_for_overwrite<std::byte[]>(allocation_size(width, height, depth));
  std::byte* next = copy.staging.get();
  for (std::size_t z = 0; z < depth; ++z) {
    for (std::size_t y = 0; y < height; ++y, next += width) {
      const std::span<const std::byte> row = copy.source.row(y, z, width);
      std::memcpy(next, row.data(), row.size());
      std::memset(next + row.size(), 0, width - row.size());
    }
  }
  copy.source = {copy.staging.get(), width, width * height};
}

bool is_sound(const emu::Copy& copy) {
  return is_sound(copy.destination, copy.extent) && is_sound(copy.source, copy.extent);
}

emu::Copy make_copy(emu::Region to, emu::Region from, emu::Extent extent, cudaMemcpyKind kind) {
  require(kind <= cudaMemcpyDefault, "the kind is not a cudaMemcpyKind", cudaErrorInvalidMemcpyDirection);
  if (is_empty(extent)) return {to, from, extent, nullptr};
  require_copyable(to, extent);
  require_copyable(from, extent);
  // With unified addressing a wrong kind is harmless, unless it takes pageable memory for device memory.
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice) {
    require_reachable(to, "the kind of copy says that the destination is device memory, but it is not");
  }
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice) {
    require_reachable(from, "the kind of copy says that the source is device memory, but it is not");
  }
  // Otherwise nothing will be copied, and the report is about the memory that CUDA knows.
  if (is_sound(to, extent) && is_sound(from, extent)) {
    keep_within_host_object(to, extent, emu::OperandUse::write);
    keep_within_host_object(from, extent, emu::OperandUse::read);
  }
  return {to, from, extent, nullptr};
}

emu::Copy make_copy(const cudaMemcpy3DParms& copy) {
  require((copy.srcArray == nullptr) != (copy.srcPtr.ptr == nullptr) &&
              (copy.dstArray == nullptr) != (copy.dstPtr.ptr == nullptr),
          "each side must be either an array or a pointer");
  // Where an array takes part, the width counts its elements.
  const cudaArray_const_t array = copy.srcArray != nullptr ? copy.srcArray : copy.dstArray;
  const std::size_t element = array != nullptr ? array_of(array)->element_bytes : 1;
  const emu::Extent extent = {copy.extent.width * element, copy.extent.height, copy.extent.depth};
  const auto side = [&](cudaArray_const_t side_array, const cudaPitchedPtr& pitched, cudaPos position) {
    if (side_array != nullptr)
      return array_of(side_array)->region({position.x * element, position.y, position.z}, extent);
    require_box(pitched, position, extent, cudaErrorInvalidPitchValue);
    return pitched_region(pitched, position);
  };
  return make_copy(side(copy.dstArray, copy.dstPtr, copy.dstPos), side(copy.srcArray, copy.srcPtr, copy.srcPos), extent,
                   copy.kind);
}

emu::Copy copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                         cudaMemcpyKind kind) {
  require(kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyHostToHost, "a copy to a symbol is a copy to the device",
          cudaErrorInvalidMemcpyDirection);
  return make_copy(region_of_symbol(symbol, offset), region_of(from), {bytes}, kind);
}

emu::Copy copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToDevice && kind != cudaMemcpyHostToHost,
          "a copy from a symbol is a copy from the device", cudaErrorInvalidMemcpyDirection);
  return make_copy(region_of(to), region_of_symbol(symbol, offset), {bytes}, kind);
}

cudaMemcpy3DParms parameters_of(const emu::Copy& copy) {
  const auto pitched = [&](const emu::Region& region) {
    const std::size_t pitch = std::max(region.row_pitch, copy.extent.width);
    const std::size_t rows = region.slice_pitch != 0 ? region.slice_pitch / pitch : copy.extent.height;
    return cudaPitchedPtr{region.start, pitch, copy.extent.width, rows};
  };
  const bool to_host = on_host(space_of(copy.destination));
  const cudaMemcpyKind from_host = to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  const cudaMemcpyKind from_device = to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
  return {nullptr,
          {},
          pitched(copy.source),
          nullptr,
          {},
          pitched(copy.destination),
          {copy.extent.width, copy.extent.height, copy.extent.depth},
          on_host(space_of(copy.source)) ? from_host : from_device};
}

emu::Fill make_fill(emu::Region to, emu::Extent extent, std::uint32_t value, std::uint32_t value_size) {
  if (!is_empty(extent)) {
    require_rows(to, extent, cudaErrorInvalidValue);
    require_reachable(to, "the destination is not memory that the device can reach");
    if (is_sound(to, extent)) keep_within_host_object(to, extent, emu::OperandUse::write);
  }
  return {to, extent, value, value_size};
}

void run_copy(emu::Copy copy, Form form, cudaStream_t stream) {
  Stream& target = stream_of(stream);
  if (is_empty(copy.extent)) return;
  const bool sound = is_sound(copy);
  const Space from = space_of(copy.source);
  if (sound && form == Form::synchronous && from == Space::none && on_device(space_of(copy.destination)) &&
      target.capture == nullptr)
    return run_staged_copy(std::move(copy), target);
  const bool blocks = blocks_host(form, space_of(copy.destination), from);
  // A graph reads its sources when it is launched, so a captured copy takes no snapshot.
  if (sound && !blocks && from == Space::none && target.capture == nullptr) snapshot_source(copy);
  const emu::OperationRef operation = enqueue(target, std::move(copy));
  if (blocks && operation != nullptr) wait_for(operation);
  if (!sound && operation != nullptr) fail_as_reported(cudaErrorInvalidValue);
}

void run_fill(const emu::Fill& fill, Form form, cudaStream_t stream) {
  Stream& target = stream_of(stream);
  if (is_empty(fill.extent)) return;
  const bool sound = is_sound(fill.destination, fill.extent);
  const emu::OperationRef operation = enqueue(target, fill);
  if (form == Form::synchronous && !on_device(space_of(fill.destination))) wait_for(operation);
  if (!sound) fail_as_reported(cudaErrorInvalidValue);
}

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_rows(__func__, region_of(to), region_of(from), {bytes}, kind, Form::synchronous);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(__func__, region_of(to), region_of(from), {bytes}, kind, Form::asynchronous, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return copy_rows(__func__, region_of(to, to_pitch), region_of(from, from_pitch), {width, height}, kind,
                   Form::synchronous);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(__func__, region_of(to, to_pitch), region_of(from, from_pitch), {width, height}, kind,
                   Form::asynchronous, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return call(__func__, [&] { run_copy(make_copy(required(copy)), Form::synchronous); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return call(__func__, [&] { run_copy(make_copy(required(copy)), Form::asynchronous, stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return call(__func__, [&] {
    if (bytes != 0) run_peer_copy(linear_peer_copy(to, to_device, from, from_device, bytes));
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t stream) {
  return call(__func__, [&] {
    if (bytes == 0) return;
    run_copy(make_peer_copy(linear_peer_copy(to, to_device, from, from_device, bytes)), Form::asynchronous, stream);
  });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) {
  return call(__func__, [&] { run_peer_copy(required(copy)); });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return call(__func__, [&] { run_copy(make_peer_copy(required(copy)), Form::asynchronous, stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return call(__func__, [&] { run_copy(copy_to_symbol(symbol, from, bytes, offset, kind), Form::synchronous); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__,
              [&] { run_copy(copy_to_symbol(symbol, from, bytes, offset, kind), Form::asynchronous, stream); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return call(__func__, [&] { run_copy(copy_from_symbol(to, symbol, bytes, offset, kind), Form::synchronous); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return call(__func__,
              [&] { run_copy(copy_from_symbol(to, symbol, bytes, offset, kind), Form::asynchronous, stream); });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill_rows(__func__, region_of(to), {bytes}, value, Form::synchronous);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill_rows(__func__, region_of(to), {bytes}, value, Form::asynchronous, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill_rows(__func__, region_of(to, pitch), {width, height}, value, Form::synchronous);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return fill_rows(__func__, region_of(to, pitch), {width, height}, value, Form::asynchronous, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill_box(__func__, to, extent, value, Form::synchronous);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return fill_box(__func__, to, extent, value, Form::asynchronous, stream);
}
}

}  // namespace warpsan::api
