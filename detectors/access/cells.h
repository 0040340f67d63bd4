// Finding an access's shadow cells without a call.
//
// The files of this folder define the entry points for accesses (emu/abi/entry_points.def). Each takes an access
// through three detectors in turn: is it valid (memory), does it race (race), and is what it reads defined
// (uninitialized). An access tries the inlined fast paths first, then the longer ones, and then the general path.
#pragma once

#include "detectors/race/cross_check.h"
#include "detectors/shadow/shortcuts.h"
#include "emu/abi/entry_points.h"
#include "emu/abi/object.h"

namespace warpsan::detect {

[[gnu::always_inline]] inline StridedRead strided_read_of(const FastState& state, const emu::Site& site,
                                                          const emu::Object& object, const void* first,
                                                          std::ptrdiff_t step, unsigned count) {
  return {state.now.at_site(site.id), &object, reinterpret_cast<std::uintptr_t>(first), step, count};
}

// For a read that a fast path has recorded. It needs a MirrorLock.
[[gnu::always_inline]] inline void cross_check_strided(const emu::Lane& lane, const emu::Site& site,
                                                       const StridedRead& read) {
  for (std::size_t i = 0; kIsCheckingBuild && i < read.count; ++i)
    cross_check::after_fast_path(lane, site, *read.object, reinterpret_cast<const void*>(read.first + i * read.step),
                                 site.size);
}

// Whether an access is to whole words among the first `limit` bytes, a multiple of 4.
[[gnu::always_inline]] inline bool is_in_words(std::size_t offset, std::size_t limit, std::size_t size) {
  return offset < limit && (size <= 4 || size <= limit - offset) && offset % 4 == 0;
}

[[gnu::always_inline]] inline Cell* cell_at(void* cells, std::size_t offset) {
  return reinterpret_cast<Cell*>(reinterpret_cast<std::uintptr_t>(cells) + offset * (sizeof(Cell) / 4));
}

// Whether an access is aligned, and to whole words of the part of an object that is valid for every access.
[[gnu::always_inline]] inline bool has_cells(const emu::Object& object, const void* address, std::size_t size,
                                             std::size_t alignment, bool write = false) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  return is_in_words(value - object.begin, write ? object.fast_write_size : object.fast_size, size) &&
         (alignment <= 4 || (value & (alignment - 1)) == 0);
}

// Null unless has_cells().
[[gnu::always_inline]] inline Cell* cells_of(const emu::Object& object, const void* address, std::size_t size,
                                             std::size_t alignment) {
  return has_cells(object, address, size, alignment)
             ? cell_at(object.cells, reinterpret_cast<std::uintptr_t>(address) - object.begin)
             : nullptr;
}

// The second reader of one of the object's words.
[[gnu::always_inline]] inline Epoch& second_of(const emu::Object& object, const Cell& cell) {
  return static_cast<Epoch*>(object.second_cells)[&cell - static_cast<Cell*>(object.cells)];
}

}  // namespace warpsan::detect
