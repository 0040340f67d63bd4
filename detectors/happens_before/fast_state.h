// The part of a block's state that the checks inlined into kernels read, as ThreadSanitizer's FastState is for a
// thread.
#pragma once

#include <cstdint>

#include "detectors/happens_before/epoch.h"
#include "detectors/happens_before/strided_read_cache.h"
#include "emu/abi/lane.h"

namespace warpsan::detect {

struct FastState {
  Epoch now = 0;              // the block's current tick; 0 in a Thrust call, where each lane's tag has the tick
  Epoch watermark = 0;        // every lower epoch happens before the launch
  Epoch barrier_epoch = 0;    // the block's own lower epochs happen before its last barrier
  Epoch launch_epoch = 0;     // no lower epoch is the launch's own. In a Thrust call, kEndOfTime
  Epoch exclusive_since = 0;  // see OperationState
  // Two threads of the block whose epochs differ in these bits are *independent*: only a block barrier can order them.
  // They are the thread bits, or only the warp bits if the kernel has warp barriers, or none if it can release.
  Epoch independent_bits = 0;
  // --kernel leaves the launch out, and no checked kernel is likely to run beside it. Its plain reads are then only
  // held to their bounds, and so are its writes to shared memory. Its other writes are recorded as ever, because
  // checked kernels go on to read them.
  bool left_out = false;

  // For turning a Thrust call's tags into epochs.
  Epoch first_tag = 0;     // 0 outside a call
  std::uint64_t tags = 0;  // counts out positions for the roles that have none
  unsigned position_bits = 0;
  unsigned roles_without_positions = 0;  // a mask

  StridedReadCache strided_reads;
};

// The epoch of the access that the lane is making at `site`.
[[gnu::always_inline]] inline Epoch epoch_of(const FastState& state, const emu::Lane& lane, const emu::Site& site) {
  return state.now + lane.epoch_bits + site_bits(site.id);
}

}  // namespace warpsan::detect
