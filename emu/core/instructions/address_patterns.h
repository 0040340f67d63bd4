// The patterns of a warp's addresses (emu/abi/warp.h).
//
// A kernel has few patterns that do not depend on its data, and repeats each millions of times. Those are interned, so
// that what is worked out about one is kept, and two are equal only if their addresses are.
#pragma once

#include <atomic>

#include "emu/abi/warp.h"

namespace warpsan::emu {

// A pattern seen from memory: for each unit of some size from the lowest address on, the lane that accesses it.
struct Footprint {
  static constexpr unsigned kMostRows = 8;
  static constexpr std::uint32_t kNoLane = kWarpSize;

  alignas(64) std::array<Row, kMostRows> lanes;
  alignas(64) std::array<Row, kMostRows> lane_bits;  // the same as masks
  unsigned row_count = 0;                            // 0 if two lanes share a unit, or the units are too many
};

struct InternedPattern : AddressPattern {
  // Each lane's distance from the lowest address, if the pattern is no wider than a window.
  static constexpr std::int64_t kWindowBytes = 2 * sizeof(Row);
  alignas(64) Row window_offsets;
  // The longest *segments* of 2, 4, 8, 16 or 32 lanes within which the addresses have one stride, as the rows of a
  // two-dimensional block do; or 1.
  std::uint32_t segment_lanes = kWarpSize;
  std::int32_t segment_stride = 0;

  // For accesses of 2^size_shift bytes, up to 16, and units of 2^unit_shift, up to 4.
  [[nodiscard, gnu::always_inline]] const Footprint& footprint(unsigned size_shift, unsigned unit_shift) const {
    const Footprint* known = footprints[size_shift][unit_shift].load(std::memory_order_acquire);
    return known != nullptr ? *known : make_footprint(size_shift, unit_shift);
  }
  const Footprint& make_footprint(unsigned size_shift, unsigned unit_shift) const;

  mutable std::array<std::array<std::atomic<const Footprint*>, 3>, 5> footprints{};
};

// Null unless it is interned.
inline const InternedPattern* as_interned(const AddressPattern& pattern) {
  return pattern.is_interned ? static_cast<const InternedPattern*>(&pattern) : nullptr;
}

// The pattern in which all lanes have one address.
inline constinit const InternedPattern kUniformPattern{{.is_interned = true}};

}  // namespace warpsan::emu
