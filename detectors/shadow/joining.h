// The second line of fast paths, too long to inline into kernels: accesses that make a word read-shared or join its
// reader set, and those that come after an access by the same block.
#pragma once

#include "detectors/happens_before/block_state.h"
#include "detectors/shadow/cell.h"

namespace warpsan::detect {

// Records a read (`kind` 0) or a device-scope atomic update whose result is dropped (kAtomics). Returns false, having
// changed nothing, if the access needs the general path.
[[gnu::always_inline]] inline bool try_join(Cell& cell, Epoch& second, const BlockState& state, Epoch self, Epoch kind,
                                            bool shared) {
  if (reader_set_includes(peek(cell), state, kind, shared)) return true;
  const Epoch watermark = shared ? state.barrier_epoch : state.watermark;
  const Epoch read = try_lock(cell, shared);
  if (read == kLocked) return false;
  const Epoch flags = read & kFlagBits, previous = read - flags;
  const bool settled_write = is_defined_before(cell.write, watermark);
  const auto finish = [&](Epoch next, bool recorded) {
    unlock(cell, next, shared);
    return recorded;
  };
  const bool block_write = settled_write || state.is_before_barrier(cell.write);
  if (!block_write && !is_own(cell.write, self)) return finish(read, false);

  const bool same_kind = flags == kind || flags == (kReadSharedInBlock | kind) || flags == (kReadSharedInGrid | kind);
  if (read < watermark && (shared || same_kind || read == 0)) return finish(self | kind, true);
  if (same_kind && (flags & kReadSharedInGrid) == 0 && state.is_before_barrier(read)) return finish(self | kind, true);
  if (flags == kind && same_thread_and_tick(read, self)) return finish(read, true);
  if (flags == 0 && kind == 0 && state.call_tags.owns(read)) {
    if (state.call_tags.stands_for(read, self) && !state.activity->releases) return finish(read, true);
    const bool sharing = settled_write && !state.call_tags.same_position(read, self) &&
                         !state.activity->has_free_overlap && !state.activity->releases;
    second = std::min(read, self);
    return finish(std::max(read, self) | (sharing ? kReadSharedInGrid : kTwoReads), true);
  }
  if (!same_kind || !block_write || state.independent_bits == 0) return finish(read, false);

  if (flags == kind && tick_of(read) == tick_of(self)) {
    if (((read ^ self) & state.independent_bits) == 0) return finish(read, false);
    second = previous;
    return finish(self | kReadSharedInBlock | kind, true);
  }
  if (shared || !settled_write || !state.is_from_other_block(previous)) return finish(read, false);
  second = std::min(previous, self);
  return finish(std::max(previous, self) | kReadSharedInGrid | kind, true);
}

// The commonest case of the above: the block's second reader of a word, which makes it read-shared.
[[gnu::always_inline]] inline bool try_second_read(Cell& cell, Epoch& second, const FastState& state, Epoch self,
                                                   bool shared) {
  Epoch read = peek(cell);
  if ((read & (kTickBits | kFlagBits)) != state.now || ((read ^ self) & state.independent_bits) == 0) return false;
  if (!shared && !__atomic_compare_exchange_n(&cell.read, &read, kLocked, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    return false;
  const bool settled = is_defined_before(cell.write, shared ? state.barrier_epoch : state.watermark);
  if (settled) second = read;
  if (!shared) look_ahead(&second);
  unlock(cell, settled ? self | kReadSharedInBlock : read);
  return settled;
}

// A device-scope atomic update whose result is used has observed the updates before it, and so replaces them. `perform`
// runs under the cell's lock, so that the last update in the shadow is the last in memory.
template <class Perform>
[[gnu::always_inline]] inline bool try_observing_update(Cell& cell, const BlockState& state, Epoch self, bool shared,
                                                        Perform perform) {
  const Epoch watermark = shared ? state.barrier_epoch : state.watermark;
  const Epoch read = try_lock(cell, shared);
  if (read == kLocked) return false;
  const bool updates = (read & kAtomics) != 0 && (read & kFlagBits) != kReadAfterAtomic;
  const bool settled = (read == 0 || (updates && (shared || read < watermark || read >= state.exclusive_since))) &&
                       (is_defined_before(cell.write, watermark) || state.is_before_barrier(cell.write));
  if (settled) perform();
  unlock(cell, settled ? self | kAtomics : read, shared);
  return settled;
}

// As try_join(), for a plain write.
[[gnu::always_inline]] inline bool try_overwrite(Cell& cell, const Epoch& second, const BlockState& state, Epoch self,
                                                 bool shared) {
  const Epoch read = try_lock(cell, shared);
  if (read == kLocked) return false;
  const auto is_ordered = [&](Epoch previous) {
    return previous < (shared ? state.barrier_epoch : state.watermark) || is_own(previous, self) ||
           ((previous & kReadSharedInGrid) == 0 && state.is_before_barrier(previous)) ||
           (state.call_tags.may_overlap(previous, self) &&
            ((previous & kTwoReads) == 0 || state.call_tags.may_overlap(second, self)));
  };
  const bool settled = is_ordered(read) && is_ordered(cell.write & ~kUnwritten);
  if (settled) cell.write = self;
  unlock(cell, settled ? 0 : read, shared);
  return settled;
}

}  // namespace warpsan::detect
