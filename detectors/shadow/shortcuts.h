// The commonest rows of transitions.h, in so few instructions that they can be inlined into kernels.
//
// Each returns false if the access needs the table. It may have recorded the access all the same, which is harmless: a
// thread does not race with itself.
#pragma once

#include "detectors/happens_before/fast_state.h"
#include "detectors/shadow/transitions.h"

namespace warpsan::detect {

// Whether the table does that in all those cases.
consteval bool has_rows(CellAccess access, EnumSet<CellState> states, Relation relation, Effect effect) {
  for (unsigned state = 0; state < kCellStates; ++state) {
    if (states.contains(CellState(state)) && transition_for(access, CellState(state), relation).effect != effect)
      return false;
  }
  return true;
}

// Every lower epoch in the memory's shadow is obsolete if it is shared memory, and otherwise past.
[[gnu::always_inline]] inline Epoch watermark_of(const FastState& state, bool shared) {
  return shared ? state.barrier_epoch : state.watermark;
}

// Whether a reader set already stands for every thread of this block. For a read or an update.
[[gnu::always_inline]] inline bool reader_set_includes(Readers readers, const FastState& state, CellAccess access,
                                                       bool shared) {
  using enum CellState;
  static_assert(has_rows(CellAccess::read, {reads_of_block, reads_of_grid}, Relation::same_block, Effect::keep));
  static_assert(has_rows(CellAccess::update, {updates_of_block, updates_of_grid}, Relation::same_block, Effect::keep));
  const bool is_of_block = readers.is(access == CellAccess::read ? reads_of_block : updates_of_block);
  if (shared) return !readers.are_below(state.barrier_epoch) && is_of_block;
  const bool is_of_grid = readers.is(access == CellAccess::read ? reads_of_grid : updates_of_grid);
  return (is_of_grid && !readers.are_below(state.exclusive_since)) ||
         (is_of_block && readers.latest().tick() == state.now.tick());
}

// Whether the read is non-coherent, and the cell may hold a write or an update by its own launch. Even one that happens
// before it is then a fault, so it needs the general rule.
[[gnu::always_inline]] inline bool may_be_stale(const LockedCell& cell, const FastState& state, const emu::Site& read) {
  return emu::is_non_coherent(read.form) &&
         (!cell.write.is_below(state.launch_epoch) ||
          (states::kUpdates.contains(cell.readers.state()) && cell.readers.latest() >= state.launch_epoch));
}
[[gnu::always_inline]] inline bool may_be_stale(const Cell& cell, const FastState& state, const emu::Site& read) {
  if (!emu::is_non_coherent(read.form)) return false;
  LastWrite write = cell.peek_write();
  Epoch second;
  return may_be_stale(LockedCell{write, cell.peek(), second}, state, read);
}

// Prefetches for the lanes to come, which mostly access the next words. A locked update waits for its cache miss with
// nothing else in flight.
template <class Word>
[[gnu::always_inline]] inline void look_ahead(const Word* word) {
  constexpr std::size_t kWords = 64;
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(word) + kWords * sizeof(Word)));
}

[[gnu::always_inline]] inline bool try_read(Cell& cell, const FastState& state, Epoch self, bool shared) {
  static_assert(has_rows(CellAccess::read, states::kUnpacked, Relation::obsolete, Effect::replace));
  static_assert(has_rows(CellAccess::read, states::kReads, Relation::past, Effect::replace));
  const Readers own(CellState::one_read, self);
  if (shared) {
    if (__builtin_expect_with_probability(!cell.readers.are_below(state.barrier_epoch), true, 0.7))
      return reader_set_includes(cell.readers, state, CellAccess::read, true);
    if (!cell.write.is_defined_below(state.barrier_epoch)) return false;
    cell.readers = own;
    return true;
  }
  Readers readers = cell.peek();
  if (!readers.are_below(state.watermark)) return reader_set_includes(readers, state, CellAccess::read, false);
  look_ahead(&cell);
  // The write is looked at last, so that a writer on another worker either is seen here or sees this read.
  return readers.are_reads_below(state.watermark) && !cell.is_in_line() &&
         std::atomic_ref(cell.readers).compare_exchange_strong(readers, own) &&
         cell.peek_write().is_defined_below(state.watermark);
}

[[gnu::always_inline]] inline bool try_write(Cell& cell, const FastState& state, Epoch self, bool shared) {
  static_assert(has_rows(CellAccess::write, states::kReads | states::kUpdates, Relation::past, Effect::overwrite));
  static_assert(has_rows(CellAccess::write, {CellState::one_read}, Relation::own, Effect::overwrite));
  const Epoch watermark = watermark_of(state, shared);
  if (!shared) look_ahead(&cell);
  const Readers readers = cell.try_lock(shared);
  if ((readers.are_below(watermark) || readers.are_one(CellState::one_read, self)) &&
      (cell.write.is_below(watermark) || cell.write.is_by(self))) [[likely]] {
    cell.write = LastWrite(self);
    cell.unlock(Readers(), shared);
    return true;
  }
  if (!shared && !readers.is(CellState::locked)) cell.unlock(readers);
  return false;
}

// It requires independent threads, and so a kernel in which an update can be part of no release sequence.
[[gnu::always_inline]] inline bool try_shared_update(Cell& cell, const FastState& state, Epoch self) {
  static_assert(has_rows(CellAccess::update, states::kUnpacked, Relation::obsolete, Effect::replace));
  static_assert(has_rows(CellAccess::update, {CellState::one_update}, Relation::own, Effect::keep));
  if (!cell.readers.are_below(state.barrier_epoch)) {
    return reader_set_includes(cell.readers, state, CellAccess::update, true) ||
           (state.independence != Independence::none && cell.readers.are_one(CellState::one_update, self));
  }
  if (state.independence == Independence::none || !cell.write.is_defined_below(state.barrier_epoch)) return false;
  cell.readers = Readers(CellState::one_update, self);
  return true;
}

// The same rows as try_read() and try_write(), for a copy or fill. It has the device to itself, and so takes no lock.
[[gnu::always_inline]] inline bool try_transfer(Cell& cell, Epoch watermark, Epoch self, bool writes) {
  if (writes && !cell.is_in_line() && cell.readers.are_below(watermark) && cell.write.epoch() < watermark) {
    cell = {LastWrite(self), Readers()};
  } else if (!writes && cell.readers.are_reads_below(watermark) && cell.write.is_defined_below(watermark)) {
    cell.readers = Readers(CellState::one_read, self);
  } else {
    return false;
  }
  return true;
}

}  // namespace warpsan::detect
