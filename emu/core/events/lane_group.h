// Lanes of one warp that take one step together. In a kernel's thread form a group has a single lane.
#pragma once

#include <bit>

#include "emu/abi/warp.h"
#include "emu/support/bits.h"

namespace warpsan::emu {

struct LaneGroup {
  LaneGroup(Lane* warp, LaneMask mask) : warp(warp), mask(mask) {}
  explicit LaneGroup(const Lane& lane) : warp(const_cast<Lane*>(&lane) - lane.lane_id()), mask(1U << lane.lane_id()) {}

  [[nodiscard]] Lane& first() const { return warp[std::countr_zero(mask)]; }
  [[nodiscard]] Lane& last() const { return warp[std::bit_width(mask) - 1]; }
  [[nodiscard]] Block& block() const { return *warp->block; }
  [[nodiscard]] unsigned warp_index() const { return warp->warp(); }
  [[nodiscard]] unsigned size() const { return std::popcount(mask); }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const unsigned lane_id : SetBits(mask)) visit(warp[lane_id]);
  }

  Lane* warp;     // its lane 0
  LaneMask mask;  // not empty
};

}  // namespace warpsan::emu
