// Making, finding and ending objects. All functions here are thread-safe.
#pragma once

#include <warpsan/operations.h>

#include <cstddef>
#include <cstdint>
#include <functional>

#include "emu/abi/object.h"
#include "emu/core/memory/modules.h"

namespace warpsan::emu {

constexpr int kMaxDevices = 16;
constexpr std::size_t kDeviceMemoryBytes = std::size_t{80} << 30;

// Zero-filled and aligned to at least 256 bytes. Null if the device is out of memory. `allocator` must outlive the run.
Object* allocate(std::size_t bytes, Space space, Family family, const char* allocator, int device = 0,
                 const Site* site = current_call_site());

// Addresses that do not count as the device's memory. Null if there is no room. `alignment` is a power of two.
Object* reserve_addresses(std::size_t bytes, std::size_t alignment, const char* allocator, const Site* site);

// What may be done with a range of memory, from the least.
enum class Protection : std::uint8_t { never_mapped, unmapped, no_access, read_only, read_write };

// Makes memory that the program owns into an object. Null if it overlaps a live one.
Object* adopt(void* address, std::size_t bytes, Space space, Family family, const char* allocator,
              const Variable* variable = nullptr, int device = 0);

// The live object of `family` that starts at `address`. Otherwise reports a bad free, and returns null.
Object* object_to_free(void* address, Family family, const char* deallocator, const Site* site = current_call_site());

// Ends the object now. Its descriptor and address stay in quarantine, so that later uses can be explained.
void release(Object& object, const Site* site = current_call_site());

// How many objects have been released so far, and whether this one has been since the count was `count`.
std::uint64_t release_count();
bool was_released_since(const Object& object, std::uint64_t count);

// Starts a new life for an object that recurs, if it has been released.
void revive(Object& object);

// The object, live or freed, that `address` is in or near. Null for pageable memory. Shared and local memory are
// known only to their block.
Object* find_object(const void* address);

// The lowest of the objects that adopt() made that holds, or ends at, an address from `first` to `last`. Or null.
Object* first_adopted_object(std::uintptr_t first, std::uintptr_t last);

// Adds the pages of a range that is no object to those on which host code's accesses are looked at, or takes them out.
void filter_pages(std::uintptr_t begin, std::size_t bytes, int change);

void for_each_live_object(const std::function<void(Object&)>& visit);
std::size_t allocated_bytes(int device);

}  // namespace warpsan::emu
