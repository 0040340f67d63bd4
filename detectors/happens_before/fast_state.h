// The part of a block's state that the checks inlined into kernels read, as ThreadSanitizer's FastState is for a
// thread.
#pragma once

#include <cstdint>

#include "detectors/happens_before/epoch.h"
#include "detectors/happens_before/strided_read_cache.h"
#include "emu/abi/lane.h"

namespace warpsan::detect {

struct FastState {
  Epoch now;              // the block's current tick; none in a Thrust call, where each lane's tag has the tick
  Epoch watermark;        // every lower epoch happens before the launch
  Epoch barrier_epoch;    // the block's own lower epochs happen before its last barrier
  Epoch launch_epoch;     // no lower epoch is the launch's own. In a Thrust call, kEndOfTime
  Epoch exclusive_since;  // see OperationState
  Independence independence = Independence::none;
  // --kernel leaves the launch out, and no checked kernel is likely to run beside it. Its plain reads are then only
  // held to their bounds, and so are its writes to shared memory. Its other writes are recorded as ever, because
  // checked kernels go on to read them.
  bool left_out = false;

  // For turning a Thrust call's tags into epochs.
  Epoch first_tag;         // none outside a call
  std::uint64_t tags = 0;  // counts out positions for the roles that have none
  unsigned position_bits = 0;
  unsigned roles_without_positions = 0;  // a mask

  StridedReadCache strided_reads;

  [[nodiscard]] bool is_in_call() const { return !now; }
};

// The lane's tick and thread, with no site.
[[gnu::always_inline]] inline Epoch epoch_of(const FastState& state, const emu::Lane& lane) {
  return state.now + Epoch::Step{lane.epoch_bits};
}
// The epoch of the access that the lane is making at `site`.
[[gnu::always_inline]] inline Epoch epoch_of(const FastState& state, const emu::Lane& lane, const emu::Site& site) {
  return epoch_of(state, lane).at_site(site.id);
}

}  // namespace warpsan::detect
