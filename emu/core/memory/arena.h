// Where allocations live. An address alone gives its object, with no search.
//
// The arena has one region per size class, cut into equal slots. An object starts a quarter of the way into its slot
// and fills at most half, so a pointer that strays a little still leads back to it.
#pragma once

#include <cstdint>

#include "emu/core/memory/objects.h"

namespace warpsan::emu::arena {

constexpr unsigned kClasses = 16;
constexpr unsigned kRegionBits = 40;
constexpr unsigned kTableBits = 37;
constexpr std::uintptr_t kBegin = 0x2000'0000'0000;
constexpr std::uintptr_t kBytes = std::uintptr_t{kClasses} << kRegionBits;
constexpr std::uintptr_t kTables = kBegin + kBytes;

constexpr unsigned slot_bits(std::uintptr_t size_class) { return 10 + 2 * size_class; }
static_assert((std::uintptr_t{sizeof(Object)} << (kRegionBits - slot_bits(0))) == std::uintptr_t{1} << kTableBits);

inline bool contains(std::uintptr_t address) { return address - kBegin < kBytes; }
inline std::uintptr_t class_of(std::uintptr_t address) { return (address - kBegin) >> kRegionBits; }

// The descriptor of a slot that was never used is all zeros.
inline Object* object_at(std::uintptr_t address) {
  const std::uintptr_t size_class = class_of(address);
  const std::uintptr_t slot = (address & ((std::uintptr_t{1} << kRegionBits) - 1)) >> slot_bits(size_class);
  return reinterpret_cast<Object*>(kTables + (size_class << kTableBits)) + slot;
}

// Objects outside the arena (variables, registered host memory) are counted here by page, so that host code can
// rule out nearly every address with one load.
constexpr std::uintptr_t kPageFilterSize = std::uintptr_t{1} << 20;
inline std::uintptr_t page_filter_index(std::uintptr_t address) { return (address >> 12) % kPageFilterSize; }

// Maps the arena. Called once, before any other use.
void reserve();

}  // namespace warpsan::emu::arena

extern "C" std::uint8_t __warpsan_page_filter[warpsan::emu::arena::kPageFilterSize];
