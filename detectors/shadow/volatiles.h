// Fast paths for volatile accesses to shared memory, which older kernels use throughout. They apply for as long as a
// cell can hold the accesses since the last barrier: one write and two reads, none of which conflicts with anything.
//
// These return false, having changed nothing, if the access needs the general path. They are not for a site that polls.
#pragma once

#include "detectors/shadow/cell.h"

namespace warpsan::detect {

// Both require independent threads, and so a kernel that never releases. In any other, a volatile access may be part
// of a release sequence.

[[gnu::always_inline]] inline bool try_volatile_read(Cell& cell, Epoch& second, const FastState& state, Epoch self) {
  if (state.independent_bits == 0 ||
      !(is_defined_before(cell.write, state.barrier_epoch) || is_own(cell.write & ~kVolatileWrite, self))) {
    return false;
  }
  const Epoch read = cell.read & ~kVolatileReads;
  if (read < state.barrier_epoch) {
    cell.read = self | kVolatileReads;
    return true;
  }
  if ((cell.read & (kVolatileReads | kFlagBits)) != kVolatileReads) return false;
  if (!is_own(read, self)) {
    second = read;
    cell.read = self | kVolatileReads | kTwoReads;
  }
  return true;
}

[[gnu::always_inline]] inline bool try_volatile_write(Cell& cell, const FastState& state, Epoch self) {
  if (state.independent_bits == 0 || (cell.read & ~kVolatileReads) >= state.barrier_epoch ||
      cell.write >= state.barrier_epoch)
    return false;
  cell = {self | kVolatileWrite, 0};
  return true;
}

}  // namespace warpsan::detect
