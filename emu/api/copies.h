// Copies and fills, as arrays and graphs need them.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

// Which form of a call the program made. What it then waits for also depends on the memory.
enum class Form : std::uint8_t { synchronous, asynchronous };

inline emu::Region region_of(const void* start, std::size_t row_pitch = 0, std::size_t slice_pitch = 0) {
  return {static_cast<std::byte*>(const_cast<void*>(start)), row_pitch, slice_pitch};
}

// These validate their arguments, except against the bounds of objects, which the detectors check.
emu::Copy make_copy(emu::Region to, emu::Region from, emu::Extent extent, cudaMemcpyKind kind);
emu::Copy make_copy(const cudaMemcpy3DParms& copy);
emu::Copy copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                         cudaMemcpyKind kind);
emu::Copy copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset, cudaMemcpyKind kind);
emu::Fill make_fill(emu::Region to, emu::Extent extent, std::uint32_t value, std::uint32_t value_size);

// A description from which make_copy() makes the same copy.
cudaMemcpy3DParms parameters_of(const emu::Copy& copy);

void run_copy(emu::Copy copy, Form form, cudaStream_t stream = nullptr);
void run_fill(const emu::Fill& fill, Form form, cudaStream_t stream = nullptr);

}  // namespace warpsan::api
