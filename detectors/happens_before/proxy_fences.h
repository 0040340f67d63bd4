// The fence.proxy.async instructions that a block has executed.
//
// Bulk copies and matrix products reach shared memory through the *async proxy*, and ordinary stores through the
// generic one. Such an operation comes after a store only if a proxy fence lies between the two: the store happens
// before the fence, and the fence before the operation. Any thread may make the fence (PTX ISA, "Async proxy").
#pragma once

#include <deque>
#include <vector>

#include "detectors/happens_before/timeline.h"
#include "emu/core/events/lane_group.h"

namespace warpsan::detect {

class CurrentAccess;

class ProxyFences {
 public:
  void add(emu::LaneGroup lanes, const emu::Site& site);
  // Mostly the fence is made by a thread that starts the operation, or by the store's own. The first two look only for
  // those, and the third is slow.
  [[nodiscard]] bool has_one_after(const EpochOwner& store, unsigned warp, emu::LaneMask lanes) const;
  [[nodiscard]] bool has_own_between(const EpochOwner& store, const CurrentAccess& operation) const;
  [[nodiscard]] bool has_any_between(const EpochOwner& store, const CurrentAccess& operation) const;
  [[nodiscard]] bool empty() const { return by_warp_.empty(); }

 private:
  struct Fence {
    Epoch epoch;  // lane 0's
    emu::LaneMask lanes;
    VectorClock before;
  };

  std::vector<std::deque<Fence>> by_warp_;  // only the latest
};

}  // namespace warpsan::detect
