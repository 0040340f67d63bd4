// One access by the active lanes of a warp, all of it valid and in one object.
#pragma once

#include "detectors/happens_before/block_state.h"
#include "emu/abi/warp.h"

namespace warpsan::detect {

using emu::LaneMask;

// An access is made `count` times, with all its addresses moving by `step` bytes.
struct Repetition {
  std::uint32_t count = 1;
  std::int32_t step = 0;

  bool operator==(const Repetition&) const = default;
  // From the first to the last.
  [[nodiscard]] std::int64_t reach() const { return std::int64_t{step} * (count - 1); }
};

struct WarpAccess {
  BlockState& state;
  const emu::Site& site;
  const emu::Object& object;
  unsigned warp;  // its index in the block
  const emu::AddressPattern& pattern;
  LaneMask active;
  std::size_t size;  // of each lane's part
  // Offsets into the object. Lane 0's may have wrapped, if that lane is inactive.
  std::size_t first;
  std::size_t begin, end;  // around all the active lanes' bytes, in all repetitions

  [[nodiscard]] std::size_t offset_of(unsigned lane_id) const { return first + pattern.deltas[lane_id]; }
  [[nodiscard]] unsigned first_thread() const { return warp * emu::kWarpSize; }
  // Lane 0's.
  [[nodiscard]] Epoch epoch() const { return state.now.plus_threads(first_thread()).at_site(site.id); }
};

}  // namespace warpsan::detect
