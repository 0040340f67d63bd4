// Volatile accesses to shared memory, as older kernels make all of theirs, for as long as a cell can hold them: one
// write and two reads since the last barrier, none of which conflicts with anything.
//
// These return false, having changed nothing, if the access needs more thought. They are not for a site that polls.
#pragma once

#include "detectors/shadow/cell.h"

namespace warpsan::detect {

// Only a kernel that never releases has independent threads. In any other, the access may pass on a release.
[[gnu::always_inline]] inline bool try_volatile_read(Cell& cell, Stamp& second, const FastState& watch, Stamp self) {
  if (watch.independent_bits == 0 ||
      !(is_defined_before(cell.write, watch.epoch) || is_own(cell.write & ~kVolatileWrite, self))) {
    return false;
  }
  const Stamp read = cell.read & ~kVolatileReads;
  if (read < watch.epoch) {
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

[[gnu::always_inline]] inline bool try_volatile_write(Cell& cell, const FastState& watch, Stamp self) {
  if (watch.independent_bits == 0 || (cell.read & ~kVolatileReads) >= watch.epoch || cell.write >= watch.epoch)
    return false;
  cell = {self | kVolatileWrite, 0};
  return true;
}

}  // namespace warpsan::detect
