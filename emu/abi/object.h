// The descriptor of a piece of memory that device code may touch: an allocation, or a variable in any state space.
#pragma once

#include <warpsan/operations.h>

#include <cstddef>
#include <cstdint>

#include "emu/abi/records.h"

namespace warpsan::emu {

// How an object came to be, and so how it must end.
enum class Family : std::uint8_t {
  none,
  device,       // cudaMalloc and its kin, managed and stream-ordered memory included
  host,         // cudaMallocHost, cudaHostAlloc
  registered,   // cudaHostRegister
  device_heap,  // malloc and new in device code
  variable,
  internal,     // arrays and scratch memory
  reservation,  // cuMemAddressReserve
  physical,     // cuMemCreate
};

struct alignas(128) Object {
  std::uintptr_t begin;
  // These six belong to the detectors, and come first because the inlined checks read them.
  std::size_t fast_size, fast_write_size;  // reads and writes below these offsets need no check of validity
  void* cells;                             // the shadow cell of the first word
  void* second_cells;                      // and its second reader
  void* shadow;
  void* filter;  // of a shared variable, while its block runs a warp at a time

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

}  // namespace warpsan::emu
