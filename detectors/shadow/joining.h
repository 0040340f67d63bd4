// The commonest updates of a cell that the inlined checks leave to a call: those that make or join a crowd, and those
// that follow an access by the same block.
#pragma once

#include "detectors/shadow/cell.h"

namespace warpsan::detect {

// Records a read (`kind` 0) or a device-scope atomic update whose result is dropped (kAtomics). Returns false, having
// changed nothing, if the access needs more thought.
[[gnu::always_inline]] inline bool try_join(Cell& cell, Stamp& second, const BlockWatch& watch, Stamp self, Stamp kind,
                                            bool shared) {
  if (crowd_includes(peek(cell), watch, kind, shared)) return true;
  const Stamp horizon = shared ? watch.epoch : watch.horizon;
  const Stamp read = try_lock(cell, shared);
  if (read == kLocked) return false;
  const Stamp flags = read & kFlagBits, past = read - flags;
  const bool settled_write = is_defined_before(cell.write, horizon);
  const auto finish = [&](Stamp next, bool recorded) {
    unlock(cell, next, shared);
    return recorded;
  };
  const bool block_write = settled_write || watch.is_before_barrier(cell.write);
  if (!block_write && !is_own(cell.write, self)) return finish(read, false);

  const bool same_kind = flags == kind || flags == (kBlockCrowd | kind) || flags == (kGridCrowd | kind);
  if (read < horizon && (shared || same_kind || read == 0)) return finish(self | kind, true);
  if (same_kind && (flags & kGridCrowd) == 0 && watch.is_before_barrier(read)) return finish(self | kind, true);
  if (flags == kind && same_thread_and_tick(read, self)) return finish(read, true);
  if (flags == 0 && kind == 0 && watch.call_tags.owns(read)) {
    if (watch.call_tags.stands_for(read, self) && !watch.activity->releases) return finish(read, true);
    const bool crowd = settled_write && !watch.call_tags.same_position(read, self) &&
                       !watch.activity->has_free_overlap && !watch.activity->releases;
    second = std::min(read, self);
    return finish(std::max(read, self) | (crowd ? kGridCrowd : kTwoReads), true);
  }
  if (!same_kind || !block_write || watch.independent_bits == 0) return finish(read, false);

  if (flags == kind && tick_of(read) == tick_of(self)) {
    if (((read ^ self) & watch.independent_bits) == 0) return finish(read, false);
    second = past;
    return finish(self | kBlockCrowd | kind, true);
  }
  if (shared || !settled_write || !watch.is_from_other_block(past)) return finish(read, false);
  second = std::min(past, self);
  return finish(std::max(past, self) | kGridCrowd | kind, true);
}

// The commonest case of the above: the block's second reader of a word.
[[gnu::always_inline]] inline bool try_second_read(Cell& cell, Stamp& second, const FastState& watch, Stamp self,
                                                   bool shared) {
  Stamp read = peek(cell);
  if ((read & (kTickBits | kFlagBits)) != watch.now || ((read ^ self) & watch.independent_bits) == 0) return false;
  if (!shared && !__atomic_compare_exchange_n(&cell.read, &read, kLocked, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    return false;
  const bool settled = is_defined_before(cell.write, shared ? watch.epoch : watch.horizon);
  if (settled) second = read;
  if (!shared) look_ahead(&second);
  unlock(cell, settled ? self | kBlockCrowd : read);
  return settled;
}

// A device-scope atomic update whose result is used has observed the updates before it, and so replaces them. `perform`
// runs under the cell's lock, so that the last update in the shadow is the last in memory.
template <class Perform>
[[gnu::always_inline]] inline bool try_ticket(Cell& cell, const BlockWatch& watch, Stamp self, bool shared,
                                              Perform perform) {
  const Stamp horizon = shared ? watch.epoch : watch.horizon;
  const Stamp read = try_lock(cell, shared);
  if (read == kLocked) return false;
  const bool updates = (read & kAtomics) != 0 && (read & kFlagBits) != kReadAfterAtomic;
  const bool settled = (read == 0 || (updates && (shared || read < horizon || read >= watch.launch_floor))) &&
                       (is_defined_before(cell.write, horizon) || watch.is_before_barrier(cell.write));
  if (settled) perform();
  unlock(cell, settled ? self | kAtomics : read, shared);
  return settled;
}

// As try_join(), for a plain write.
[[gnu::always_inline]] inline bool try_overwrite(Cell& cell, const Stamp& second, const BlockWatch& watch, Stamp self,
                                                 bool shared) {
  const Stamp read = try_lock(cell, shared);
  if (read == kLocked) return false;
  const auto precedes = [&](Stamp past) {
    return past < (shared ? watch.epoch : watch.horizon) || is_own(past, self) ||
           ((past & kGridCrowd) == 0 && watch.is_before_barrier(past)) ||
           (watch.call_tags.may_overlap(past, self) &&
            ((past & kTwoReads) == 0 || watch.call_tags.may_overlap(second, self)));
  };
  const bool settled = precedes(read) && precedes(cell.write & ~kUnwritten);
  if (settled) cell.write = self;
  unlock(cell, settled ? 0 : read, shared);
  return settled;
}

}  // namespace warpsan::detect
