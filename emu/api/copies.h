// Copies and fills, as arrays, graphs, batches and device code need them.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

// Which form of a call the program made. What it then waits for also depends on the memory.
enum class Form : std::uint8_t { synchronous, asynchronous };

inline emu::Region region_of(const void* start, std::size_t row_pitch = 0, std::size_t slice_pitch = 0) {
  return {static_cast<std::byte*>(const_cast<void*>(start)), row_pitch, slice_pitch};
}

inline bool is_empty(const emu::Extent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

// The box must lie within each row and slice of the pitched memory. A pitch or height of 0 is not set.
void require_box(const cudaPitchedPtr& pitched, cudaPos position, const emu::Extent& box,
                 cudaError_t if_slices_overlap);
emu::Region pitched_region(const cudaPitchedPtr& pitched, cudaPos position = {});

// False if the detectors will reject the copy.
bool is_sound(const emu::Copy& copy);
// Reads the copy's pageable source now, into memory that the copy keeps.
void snapshot_source(emu::Copy& copy);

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
