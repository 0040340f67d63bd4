// Every piece of memory that device code may touch is an Object. All functions here are thread-safe.
#pragma once

#include <warpsan/operations.h>

#include <cstddef>
#include <cstdint>
#include <functional>

#include "emu/core/program.h"

namespace warpsan::emu {

// How an object came to be, and so how it must end.
enum class Family : std::uint8_t {
  none,
  device,       // cudaMalloc and its kin, managed and stream-ordered memory included
  host,         // cudaMallocHost, cudaHostAlloc
  registered,   // cudaHostRegister
  device_heap,  // malloc and new in device code
  variable,
  internal,  // arrays and scratch memory
};

struct alignas(128) Object {
  std::uintptr_t begin;
  // The next five belong to the observer.
  std::size_t fast_size, fast_write_size;
  void* cells;
  void* second_cells;
  void* shadow;

  std::size_t size;
  const Variable* variable;
  Object* next_local;     // see Lane::locals
  const char* allocator;  // the call that made it, such as "cudaMalloc"
  const Site* allocated_at;
  const Site* freed_at;
  std::uint32_t api_flags;  // belongs to the runtime API
  std::int16_t device;
  Space space;
  Family family;
  bool freed;
  bool recurs;  // a graph allocates it anew at each launch, so its address is never given to another object

  [[nodiscard]] void* data() const { return reinterpret_cast<void*>(begin); }
  [[nodiscard]] bool contains(std::uintptr_t address, std::size_t bytes) const {
    return address - begin <= size && bytes <= size - (address - begin);
  }
};

constexpr std::size_t kDeviceMemoryBytes = std::size_t{80} << 30;

// Zero-filled and aligned to at least 256 bytes. Null if the device is out of memory. `allocator` must outlive the run.
Object* allocate(std::size_t bytes, Space space, Family family, const char* allocator, int device = 0,
                 const Site* site = current_call_site());

// Makes memory that the program owns into an object. Null if it overlaps a live one.
Object* adopt(void* address, std::size_t bytes, Space space, Family family, const char* allocator,
              const Variable* variable = nullptr);

// The live object of `family` that starts at `address`. Otherwise tells the observer of a bad free, and returns null.
Object* object_to_free(void* address, Family family, const char* deallocator, const Site* site = current_call_site());

// Ends the object now. Its descriptor and address stay in quarantine, so that later uses can be explained.
void release(Object& object, const Site* site = current_call_site());

// Starts a new life for an object that recurs, if it has been released.
void revive(Object& object);

// The object, live or freed, that `address` is in or near. Null for pageable memory. Shared and local memory are
// known only to their block.
Object* find_object(const void* address);

void for_each_live_object(const std::function<void(Object&)>& visit);
std::size_t allocated_bytes(int device);

}  // namespace warpsan::emu
