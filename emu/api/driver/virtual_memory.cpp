// Virtual memory: reserving addresses, creating memory, and mapping the one to the other.
//
// A reservation is one object, so a pointer may move between neighbouring mappings. The observer is told which parts of
// it may be accessed. The contents of mapped memory lie at the reserved addresses themselves, which is why memory
// cannot be mapped in two places at once.
#include <algorithm>
#include <cstring>
#include <span>

#include "emu/api/allocation.h"
#include "emu/api/devices.h"
#include "emu/api/driver/forward.h"
#include "emu/api/mappings.h"
#include "emu/api/ordering.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/pages.h"

namespace warpsan::api {
namespace {

constexpr std::size_t kGranularity = std::size_t{2} << 20;

using PhysicalMemories = Registry<void*, PhysicalMemory>;

std::shared_ptr<PhysicalMemory> memory_of(CUmemGenericAllocationHandle handle) {
  std::shared_ptr<PhysicalMemory> memory = global<PhysicalMemories>().at(pointer_of(handle));
  require(memory->references > 0, "the allocation handle has been released");
  return memory;
}

void free_if_unused(const PhysicalMemory& memory) {
  if (memory.references > 0 || memory.mapped) return;
  emu::release(*memory.store, host_thread().site);
  global<PhysicalMemories>().remove(memory.handle);
}

int device_at(const CUmemLocation& location) {
  require(location.type != CU_MEM_LOCATION_TYPE_INVALID, "the type of location is not set");
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE) unsupported("virtual memory on the host");
  return valid_device(location.id);
}

void require_granular(std::size_t bytes) {
  require(bytes != 0 && bytes % kGranularity == 0, "the size is not a multiple of the allocation granularity");
}

emu::Object& reservation_of(CUdeviceptr address, std::size_t bytes) {
  emu::Object* object = emu::find_object(pointer_of(address));
  require(object != nullptr && object->family == emu::Family::reservation && !object->freed &&
              object->contains(address, bytes),
          "the range is not inside one reservation");
  return *object;
}

// The mappings that have an address in the range.
std::vector<Mapping*> mappings_in(CUdeviceptr address, std::size_t bytes) {
  const Mapping* first = mapping_at(address);
  std::vector<Mapping*> found;
  auto& all = global<Mappings>();
  for (auto each = all.lower_bound(first != nullptr ? first->begin : address); each != all.lower_bound(address + bytes);
       ++each) {
    found.push_back(&each->second);
  }
  return found;
}

// The same, but fails if the range has only part of one.
std::vector<Mapping*> whole_mappings_in(CUdeviceptr address, std::size_t bytes) {
  std::vector<Mapping*> found = mappings_in(address, bytes);
  require(found.empty() || (found.front()->begin >= address && found.back()->end() <= address + bytes),
          "the range covers only part of a mapping");
  return found;
}

// Leaves the source zero-filled. The destination is so already, and pages of zeros stay untouched in it.
void move_contents(std::byte* to, std::byte* from, std::size_t bytes) {
  static constexpr std::array<std::byte, emu::kPageBytes> kZeros{};
  for (std::size_t offset = 0; offset < bytes; offset += emu::kPageBytes) {
    if (std::memcmp(from + offset, kZeros.data(), emu::kPageBytes) != 0)
      std::memcpy(to + offset, from + offset, emu::kPageBytes);
  }
  emu::reset_pages(from, bytes);
}

std::byte* store_of(const PhysicalMemory& memory) { return static_cast<std::byte*>(memory.store->data()); }

// The mapping is poisoned against what no device may do, and the permissions say the rest.
void apply_access(const Mapping& mapping, emu::Object& reservation) {
  emu::hooks::on_protect(reservation, mapping.begin, mapping.bytes, protection_of(std::ranges::max(mapping.access)));
  if (device_count() == 1) return;
  emu::Permissions permissions;
  std::ranges::transform(mapping.access, permissions.begin(), protection_of);
  emu::set_permissions(mapping.begin, mapping.bytes, permissions);
}

void unmap(const Mapping& mapping, emu::Object& reservation) {
  emu::hooks::on_protect(reservation, mapping.begin, mapping.bytes, emu::Protection::unmapped);
  emu::clear_permissions(mapping.begin, mapping.bytes);
  PhysicalMemory& memory = *mapping.memory;
  auto* contents = reinterpret_cast<std::byte*>(mapping.begin);
  memory.mapped = false;
  memory.has_contents = memory.references > 0;
  if (memory.has_contents) {
    move_contents(store_of(memory), contents, mapping.bytes);
  } else {
    emu::reset_pages(contents, mapping.bytes);
  }
  free_if_unused(memory);
  global<Mappings>().erase(global<Mappings>().find(mapping.begin));
}

// The manual counts unmapping among the synchronous calls.
void wait_for_all_devices() {
  for (int device = 0; device < device_count(); ++device) synchronize_device(device);
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags /*option*/) {
  return driver_call(__func__, Needs::initialisation, [&] {
    required(properties);
    required(bytes) = kGranularity;
  });
}

// The address that the program would like is only a hint.
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr /*hint*/,
                             unsigned long long flags) {
  return driver_call(__func__, Needs::initialisation, [&] {
    CUdeviceptr& result = required(address);
    require_granular(bytes);
    require(alignment == 0 || std::has_single_bit(alignment), "the alignment is not a power of two");
    require(flags == 0, "the flags must be 0");
    emu::Object* reservation =
        emu::reserve_addresses(bytes, std::max(alignment, kGranularity), host_thread().api, host_thread().site);
    require(reservation != nullptr, "there are not enough addresses left", cudaErrorMemoryAllocation);
    emu::hooks::on_protect(*reservation, reservation->begin, bytes, emu::Protection::never_mapped);
    result = reservation->begin;
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return driver_call(__func__, Needs::initialisation, [&] {
    emu::Object& reservation = object_to_free(pointer_of(address), emu::Family::reservation);
    require(bytes == reservation.size, "the size is not the one that was reserved");
    require(mappings_in(address, bytes).empty(), "part of the range is still mapped");
    emu::release(reservation, host_thread().site);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return driver_call(__func__, Needs::initialisation, [&] {
    CUmemGenericAllocationHandle& result = required(handle);
    require_granular(bytes);
    require(required(properties).type == CU_MEM_ALLOCATION_TYPE_PINNED,
            "the type must be CU_MEM_ALLOCATION_TYPE_PINNED");
    require(flags == 0, "the flags must be 0");
    const auto memory = std::make_shared<PhysicalMemory>();
    memory->store = &allocate(bytes, Space::scratch, emu::Family::physical, device_at(properties->location));
    memory->store->api_flags = properties->requestedHandleTypes;
    memory->handle = global<PhysicalMemories>().add(memory);
    result = reinterpret_cast<std::uintptr_t>(memory->handle);
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return driver_call(__func__, Needs::initialisation, [&] {
    const std::shared_ptr<PhysicalMemory> memory = memory_of(handle);
    --memory->references;
    free_if_unused(*memory);
  });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* pointer) {
  return driver_call(__func__, Needs::initialisation, [&] {
    const Mapping* mapping = mapping_at(reinterpret_cast<std::uintptr_t>(pointer));
    require(mapping != nullptr, "the address is not mapped");
    required(handle) = reinterpret_cast<std::uintptr_t>(mapping->memory->handle);
    ++mapping->memory->references;
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return driver_call(__func__, Needs::initialisation, [&] {
    const emu::Object& store = *memory_of(handle)->store;
    required(properties) = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                            .requestedHandleTypes = static_cast<CUmemAllocationHandleType>(store.api_flags),
                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, store.device}};
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return driver_call(__func__, Needs::initialisation, [&] {
    const std::shared_ptr<PhysicalMemory> memory = memory_of(handle);
    emu::Object& reservation = reservation_of(address, bytes);
    require(address % kGranularity == 0, "the address is not a multiple of the allocation granularity");
    require(flags == 0, "the flags must be 0");
    require(offset == 0 && bytes == memory->store->size, "memory can only be mapped whole", cudaErrorNotSupported);
    require(mappings_in(address, bytes).empty(), "part of the range is already mapped");
    if (memory->mapped) unsupported("mapping the same memory at two addresses at once");

    global<Mappings>()[address] = {address, bytes, memory};
    memory->mapped = true;
    reservation.device = memory->store->device;
    if (memory->has_contents) move_contents(static_cast<std::byte*>(pointer_of(address)), store_of(*memory), bytes);
    emu::hooks::on_map(reservation, address, bytes, memory->has_contents);
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return driver_call(__func__, Needs::initialisation, [&] {
    wait_for_all_devices();
    emu::Object& reservation = reservation_of(address, bytes);
    for (Mapping* mapping : whole_mappings_in(address, bytes)) unmap(*mapping, reservation);
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access, size_t count) {
  return driver_call(__func__, Needs::initialisation, [&] {
    emu::Object& reservation = reservation_of(address, bytes);
    require(is_mapped(address, bytes), "part of the range is not mapped");
    for (Mapping* mapping : whole_mappings_in(address, bytes)) {
      for (const CUmemAccessDesc& each : std::span(&required(access), count))
        mapping->access.at(device_at(each.location)) = static_cast<cudaMemAccessFlags>(each.flags);
      apply_access(*mapping, reservation);
    }
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return driver_call(__func__, Needs::initialisation, [&] {
    const Mapping* mapping = mapping_at(address);
    require(mapping != nullptr, "the address is not mapped");
    required(flags) = mapping->access.at(device_at(required(location)));
  });
}
}

}  // namespace warpsan::api
