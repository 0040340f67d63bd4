// Allocating, freeing and asking about device, managed and pinned memory.
#include "emu/api/allocation.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/api/capture.h"
#include "emu/api/contexts.h"
#include "emu/api/devices.h"
#include "emu/api/mappings.h"
#include "emu/api/ordering.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/host_stacks.h"
#include "emu/core/memory/instances.h"

namespace warpsan::api {
namespace {

void allocate_into(void** pointer, std::size_t bytes, Space space, emu::Family family, unsigned flags = 0) {
  required(pointer) = nullptr;
  if (bytes == 0) return;
  forbid_unsafe_call_in_capture();
  emu::Object& object = allocate(bytes, space, family);
  object.api_flags = flags;
  assign_to_context(object);
  *pointer = object.data();
}

cudaPitchedPtr allocate_pitched(cudaExtent extent) {
  cudaPitchedPtr pitched = {nullptr, round_up(extent.width, kPitchAlignment), extent.width, extent.height};
  allocate_into(&pitched.ptr, allocation_size(pitched.pitch, extent.height, extent.depth), Space::global,
                emu::Family::device);
  return pitched;
}

void free_at_once(emu::Object& object) {
  return_to_pool(object);
  forget_advice(object);
  run_at_once(emu::Free{&object});
}

// A free waits for the devices that can use the memory, unless that is stream-ordered.
void free_after_work(void* pointer, emu::Family family) {
  forbid_unsafe_call_in_capture();
  if (pointer == nullptr) return;
  emu::Object& found = object_to_free(pointer, family);
  if ((found.api_flags & kStreamOrdered) != 0) return free_at_once(found);
  for (int device = 0; device < device_count(); ++device) {
    if (found.space != Space::global || device == found.device || device == host_thread().device)
      synchronize_device(device);
  }
  // Another thread, or a queued free, may have got there during the wait.
  emu::Object& object = object_to_free(pointer, family);
  forget_advice(object);
  emu::release(object, host_thread().site);
}

cudaPointerAttributes attributes_of(const void* pointer) {
  const emu::Object* object = live_object_at(pointer);
  void* address = const_cast<void*>(pointer);
  if (object == nullptr) return {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address};
  if (object->space == Space::pinned) return {cudaMemoryTypeHost, object->device, address, address};
  if (object->space == Space::managed) return {cudaMemoryTypeManaged, object->device, address, address};
  return {cudaMemoryTypeDevice, object->device, address, nullptr};
}

}  // namespace

emu::Object& allocate(std::size_t bytes, Space space, emu::Family family, int device) {
  emu::Object* object =
      emu::allocate(bytes, space, family, host_thread().api, device, emu::with_host_stack(host_thread().site));
  if (object == nullptr) fail(cudaErrorMemoryAllocation, fmt::format("there is no room for {} bytes", bytes));
  return *object;
}

emu::Object& object_to_free(void* pointer, emu::Family family) {
  emu::Object* object = emu::object_to_free(pointer, family, host_thread().api, host_thread().site);
  if (object == nullptr)
    fail_as_reported(family == emu::Family::registered ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue);
  return *object;
}

emu::Object& object_for_free_node(void* pointer) {
  emu::Object* object = emu::find_object(pointer);
  if (object != nullptr && object->recurs && object->data() == pointer) return *object;
  object_to_free(pointer, emu::Family::device);
  fail(cudaErrorInvalidValue, "a graph can free only memory that a graph allocates");
}

std::size_t allocation_size(std::size_t row_bytes, std::size_t height, std::size_t depth) {
  std::size_t bytes = 0;
  require(!__builtin_mul_overflow(row_bytes, height, &bytes) && !__builtin_mul_overflow(bytes, depth, &bytes),
          "the size does not fit in 64 bits", cudaErrorMemoryAllocation);
  return bytes;
}

emu::Object* object_at(const void* pointer) {
  emu::Object* object = emu::find_object(pointer);
  if (object == nullptr || object->family != emu::Family::registered) return object;
  return !object->freed && object->contains(reinterpret_cast<std::uintptr_t>(pointer), 1) ? object : nullptr;
}

const emu::Object* live_object_at(const void* pointer, std::size_t bytes) {
  const emu::Object* object = object_at(pointer);
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (object == nullptr || object->freed || !object->contains(address, bytes)) return nullptr;
  return object->family != emu::Family::reservation || is_mapped(address, bytes) ? object : nullptr;
}

const emu::Object& require_space(const void* pointer, std::size_t bytes, Space space) {
  const emu::Object* object = live_object_at(pointer, bytes);
  require(object != nullptr && object->space == space, space == Space::managed
                                                           ? "the range is not inside one managed allocation"
                                                           : "the pointer is not to pinned host memory");
  return *object;
}

const emu::Variable& variable_of(const void* symbol) {
  const emu::Variable* variable = emu::find_variable(symbol);
  require(variable != nullptr,
          "the symbol is not a __device__, __constant__ or __managed__ variable; pass the variable itself, not its "
          "address or name. A variable that this file only declares extern needs -rdc=true",
          cudaErrorInvalidSymbol);
  return *variable;
}

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call(__func__, [&] { allocate_into(pointer, bytes, Space::global, emu::Family::device); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call(__func__, [&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
            "the flags must be cudaMemAttachGlobal or cudaMemAttachHost");
    allocate_into(pointer, bytes, Space::managed, emu::Family::device, flags);
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call(__func__, [&] {
    required(pointer) = nullptr;
    required(pitch) = 0;
    const cudaPitchedPtr pitched = allocate_pitched({width, height, 1});
    *pointer = pitched.ptr;
    *pitch = pitched.pitch;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return call(__func__, [&] {
    cudaPitchedPtr& result = required(pointer);
    result = allocate_pitched(extent);
  });
}

cudaError_t cudaFree(void* pointer) {
  return call(__func__, [&] { free_after_work(pointer, emu::Family::device); });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return call(__func__, [&] { allocate_into(pointer, bytes, Space::pinned, emu::Family::host); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call(__func__, [&] {
    require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined),
            "the flags are not cudaHostAlloc's");
    allocate_into(pointer, bytes, Space::pinned, emu::Family::host, flags);
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return call(__func__, [&] { free_after_work(pointer, emu::Family::host); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call(__func__, [&] {
    require(pointer != nullptr && bytes != 0, "the range is empty");
    require(flags <= (cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                      cudaHostRegisterReadOnly),
            "the flags are not cudaHostRegister's");
    forbid_unsafe_call_in_capture();
    const emu::Object* known = object_at(pointer);
    require(known == nullptr || known->family == emu::Family::registered, "CUDA allocated this memory itself");
    emu::Object* object = emu::adopt(pointer, bytes, Space::pinned, emu::Family::registered, host_thread().api);
    require(object != nullptr, "part of the range is already known to CUDA", cudaErrorHostMemoryAlreadyRegistered);
    object->api_flags = flags;
    object->device = static_cast<std::int16_t>(host_thread().device);
    assign_to_context(*object);
    if ((flags & cudaHostRegisterReadOnly) != 0)
      emu::hooks::on_protect(*object, object->begin, bytes, emu::Protection::read_only);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call(__func__, [&] {
    require(pointer != nullptr, "the pointer is null");
    free_after_work(pointer, emu::Family::registered);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0, "the flags must be 0");
    require_space(on_host, 1, Space::pinned);
    required(on_device) = on_host;
  });
}

// With unified addressing, all pinned memory is mapped.
cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call(__func__, [&] {
    required(flags) = (require_space(pointer, 1, Space::pinned).api_flags & kProgramFlags) | cudaHostAllocMapped;
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return call(__func__, [&] {
    set_if_wanted(available, emu::kDeviceMemoryBytes -
                                 std::min(emu::kDeviceMemoryBytes, emu::allocated_bytes(host_thread().device)));
    set_if_wanted(total, emu::kDeviceMemoryBytes);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call(__func__, [&] { required(attributes) = attributes_of(pointer); });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call(__func__, [&] { required(pointer) = emu::address_on(host_thread().device, variable_of(symbol)); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call(__func__, [&] { required(bytes) = variable_of(symbol).size; });
}
}

}  // namespace warpsan::api
