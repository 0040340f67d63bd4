// Takes a lane's access through the table of transitions.h, with what its block knows without looking at a clock.
#pragma once

#include "detectors/shadow/shortcuts.h"
#include "detectors/shadow/standing.h"

namespace warpsan::detect {

class QuickJudge {
 public:
  QuickJudge(BlockState& state, Epoch self, bool shared) : state_(state), self_(self), shared_(shared) {}

  [[nodiscard, gnu::always_inline]] Relation of_conflicting(Epoch earlier) const {
    if (!is_of_call(earlier)) return of_other(earlier);
    return state_.call_tags.may_overlap(earlier, self_) ? Relation::ordered : Relation::unknown;
  }

  [[nodiscard, gnu::always_inline]] Relation of_compatible(Epoch earlier) const {
    if (!is_of_call(earlier)) return of_other(earlier);
    if (state_.activity->releases) return Relation::concurrent;
    if (state_.call_tags.stands_for(earlier, self_)) return Relation::own;
    return state_.call_tags.same_position(earlier, self_) || state_.activity->has_free_overlap
               ? Relation::concurrent
               : Relation::independent_in_grid;
  }

  [[nodiscard]] static bool accepts_undefined() { return false; }

 private:
  [[nodiscard]] bool is_of_call(Epoch earlier) const { return state_.call_tags.owns(earlier); }

  [[nodiscard, gnu::always_inline]] Relation of_other(Epoch earlier) const {
    if (earlier < watermark_of(state_, shared_)) return shared_ || !earlier ? Relation::obsolete : Relation::past;
    if (state_.is_in_call()) return Relation::unknown;
    switch (shared_ ? Standing::same_block : standing_of(state_, earlier)) {
      case Standing::past: return Relation::past;
      case Standing::before_barrier: return Relation::before_barrier;
      case Standing::same_block:
        if (same_thread_and_tick(earlier, self_)) return Relation::own;
        return are_independent(earlier.thread(), self_.thread(), state_.independence) ? Relation::independent_in_block
                                                                                      : Relation::same_block;
      case Standing::other_block:
        return state_.independence != Independence::none ? Relation::independent_in_grid : Relation::unknown;
      default: return Relation::unknown;
    }
  }

  BlockState& state_;
  const Epoch self_;
  const bool shared_;
};

// Returns false, having changed nothing, if the access needs the general path. If not, `perform` runs under the cell's
// lock, so that the last observing update in the shadow is the last in memory.
template <class Perform>
[[gnu::always_inline]] inline bool try_quickly(Cell& cell, Epoch& second, CellAccess access, BlockState& state,
                                               Epoch self, bool shared, Perform perform) {
  LockedCell locked{cell.write, cell.try_lock(shared), second};
  if (locked.readers.is(CellState::locked)) return false;
  const bool is_recorded = try_transition(locked, access, self, QuickJudge(state, self, shared));
  if (is_recorded) perform();
  cell.unlock(locked.readers, shared);
  return is_recorded;
}

[[gnu::always_inline]] inline bool try_quickly(Cell& cell, Epoch& second, CellAccess access, BlockState& state,
                                               Epoch self, bool shared) {
  // Locking a cell that many workers read would take it from all their caches.
  const bool may_be_included = access == CellAccess::read || access == CellAccess::update;
  if (may_be_included && reader_set_includes(cell.peek(), state, access, shared)) return true;
  if (!shared) look_ahead(&second);
  return try_quickly(cell, second, access, state, self, shared, [] {});
}

}  // namespace warpsan::detect
