// A release fence that all the lanes of a warp have made together, and the one update that they may have gone on to
// make together, as in `__threadfence(); atomicAdd(done, 1);`.
//
// The lanes' snapshots differ only in each one's entry for itself. So this stands for the ThreadSync of every lane,
// until something needs one lane's alone. A block barrier does not, and nor does the end of the kernel.
#pragma once

#include <optional>

#include "detectors/happens_before/release_acquire.h"
#include "emu/abi/warp.h"

namespace warpsan::detect {

class JointRelease {
 public:
  // Which warp has made the fence, and when.
  struct Fence {
    std::uint64_t first_thread_key, warp_key;
    unsigned lane_count;  // all that the warp has
    std::uint64_t time;
    Scope scope;
  };
  // The lanes update one location in turn, so each finds there what was there before and what the lower lanes add.
  struct Update {
    ScopedClocks found_by_first, released_by_block;
    VectorClock everything;  // in the release sequence afterwards
    Scope scope;
  };

  // `common` is what happens before all the lanes.
  JointRelease(VectorClock common, const Fence& fence) : common_(std::move(common)), fence_(fence) {}

  [[nodiscard]] unsigned lane_count() const { return fence_.lane_count; }
  [[nodiscard]] ScopedClocks released_by_warp() const { return released_by(0, fence_.lane_count); }
  [[nodiscard]] ThreadSync sync_of_lane(unsigned lane_id) const { return sync_of(lane_id, lane_id + 1); }
  // The join of all the lanes'.
  [[nodiscard]] ThreadSync sync_of_warp() const { return sync_of(0, fence_.lane_count); }

  std::optional<Update> update;  // unless it observes nothing

 private:
  // For the lanes from `first` up to `end`.
  [[nodiscard]] ScopedClocks released_by(unsigned first, unsigned end) const;
  [[nodiscard]] ThreadSync sync_of(unsigned first, unsigned end) const;

  VectorClock common_;
  Fence fence_;
};

}  // namespace warpsan::detect
