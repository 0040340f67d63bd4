// Allocation through the driver API, and what it says of a pointer.
#include <cstring>

#include "emu/api/allocation.h"
#include "emu/api/contexts.h"
#include "emu/api/driver/forward.h"
#include "emu/api/mappings.h"

namespace warpsan::api {
namespace {

constexpr const char* kEmptyAllocation = "the size is 0";

cudaMemLocation location_of_device(CUdevice device) {
  return {device == CU_DEVICE_CPU ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

const emu::Object& known_object_at(CUdeviceptr address, cudaError_t otherwise) {
  const emu::Object* object = live_object_at(pointer_of(address));
  require(object != nullptr, "the address is not in memory that CUDA knows", otherwise);
  return *object;
}

// How many bytes of the answer the caller has room for.
std::size_t size_of_answer(CUpointer_attribute attribute) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    case CU_POINTER_ATTRIBUTE_MAPPED:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return sizeof(int);
    default: return sizeof(std::uint64_t);
  }
}

std::uint64_t attribute_of(const emu::Object& object, CUdeviceptr address, CUpointer_attribute attribute) {
  const bool on_host = object.space == Space::pinned || object.space == Space::managed;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return reinterpret_cast<std::uintptr_t>(owner_of(object).handle);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return object.space == Space::pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return address;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return on_host ? address : 0;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return object.space == Space::managed ? 1 : 0;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return object.device;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return object.begin;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return object.size;
    case CU_POINTER_ATTRIBUTE_MAPPED: return 1;
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return reinterpret_cast<std::uintptr_t>(pool_of(object));
    // An address is given out again only after a long quarantine.
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return object.begin;
    // No memory can be shared with another process or device.
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return 0;
    case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: unsupported("pointer attributes about physical memory");
  }
  fail(cudaErrorInvalidValue, "there is no such attribute");
}

void give_answer(void* answer, CUpointer_attribute attribute, std::uint64_t value) {
  static_assert(std::endian::native == std::endian::little);
  require(answer != nullptr, "a pointer argument is null");
  std::memcpy(answer, &value, size_of_answer(attribute));
}

void answer_for_pageable(void* answer, CUpointer_attribute attribute, CUdeviceptr address) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return give_answer(answer, attribute, address);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give_answer(answer, attribute, CU_DEVICE_INVALID);
    default: return give_answer(answer, attribute, 0);
  }
}

}  // namespace

extern "C" {

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return through_runtime(__func__, Needs::context, [&] {
    return bytes == 0 ? refuse(kEmptyAllocation) : cudaMalloc(as_runtime<void**>(address), bytes);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return through_runtime(__func__, Needs::context, [&] {
    return bytes == 0 ? refuse(kEmptyAllocation) : cudaMallocManaged(as_runtime<void**>(address), bytes, flags);
  });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height, unsigned element_bytes) {
  return through_runtime(__func__, Needs::context, [&] {
    if (element_bytes != 4 && element_bytes != 8 && element_bytes != 16)
      return refuse("the element size must be 4, 8 or 16");
    if (width == 0 || height == 0) return refuse(kEmptyAllocation);
    return cudaMallocPitch(as_runtime<void**>(address), pitch, width, height);
  });
}

CUresult cuMemAdvise_v1(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
  return cuMemAdvise(address, bytes, advice, std::bit_cast<CUmemLocation>(location_of_device(device)));
}

CUresult cuMemPrefetchAsync_v1(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync(address, bytes, std::bit_cast<CUmemLocation>(location_of_device(device)), 0, stream);
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return driver_call(__func__, Needs::context, [&] {
    const emu::Object& object = known_object_at(address, cudaErrorSymbolNotFound);
    const Mapping* mapping = mapping_at(address);
    set_if_wanted(base, mapping != nullptr ? mapping->begin : object.begin);
    set_if_wanted(bytes, mapping != nullptr ? mapping->bytes : object.size);
  });
}

CUresult cuPointerGetAttribute(void* answer, CUpointer_attribute attribute, CUdeviceptr address) {
  return driver_call(__func__, Needs::initialisation, [&] {
    const std::uint64_t value = attribute_of(known_object_at(address, cudaErrorInvalidValue), address, attribute);
    require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || value != 0, "the host cannot reach the memory");
    give_answer(answer, attribute, value);
  });
}

// Unlike the call above, this answers for any address.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers, CUdeviceptr address) {
  return driver_call(__func__, Needs::initialisation, [&] {
    require(attributes != nullptr && answers != nullptr, "a pointer argument is null");
    const emu::Object* object = live_object_at(pointer_of(address));
    for (unsigned i = 0; i < count; ++i) {
      if (object != nullptr) {
        give_answer(answers[i], attributes[i], attribute_of(*object, address, attributes[i]));
      } else {
        answer_for_pageable(answers[i], attributes[i], address);
      }
    }
  });
}
}

}  // namespace warpsan::api
