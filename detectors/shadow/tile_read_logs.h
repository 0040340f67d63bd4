// Puts off recording that bulk copies have read global memory which another copy of their launch has read already.
//
// Each tile of a matrix is read by a whole row of blocks, and in a kernel that releases, no two readers stand for all.
// But the first reader is in the tile's compact lines, and no fast path can clear a write against an asynchronous read,
// or replace one. So the later readers need only be in a log, until some access to the object takes the general path
// and might care. A correct product of matrices makes none.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "detectors/happens_before/current_access.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {

// What one object's Shadow keeps for this.
class TileReadLogs {
 public:
  // Rows of one length, at even steps, that one copy has read.
  struct Rows {
    Epoch epoch;
    std::uintptr_t first;
    std::uintptr_t step;
    std::uint32_t bytes, count;
  };

  // Whether the row races with nothing, is defined, and has such a first reader. `read` is a bulk copy's.
  static bool can_stand_for(const CurrentAccess& read, std::uintptr_t address, std::size_t bytes);
  void add(const CurrentAccess& read, std::span<const Rows> rows);

  // Call it before an access to the object takes the general path.
  void prepare_for(const CurrentAccess& access) {
    if (has_logs_.load(std::memory_order_relaxed)) [[unlikely]] {
      record_those_that_concern(access);
    }
  }

  // For a collection. It calls visit(Epoch&).
  template <class Visit>
  void for_each_epoch(Visit visit) {
    for (Log& log : logs_) {
      for (Rows& rows : log.rows) visit(rows.epoch);
    }
  }

 private:
  // Of one launch.
  struct Log {
    std::uint64_t timeline, sequence;
    std::vector<Rows> rows;

    [[nodiscard]] bool is_of(const Activity& activity) const {
      return activity.timeline == timeline && activity.sequence == sequence;
    }
    [[nodiscard]] bool is_before(const CurrentAccess& access) const { return access.clock->at(timeline) >= sequence; }
  };

  void record_those_that_concern(const CurrentAccess& access);

  SpinLock lock_;
  std::atomic<bool> has_logs_ = false;
  std::vector<Log> logs_;
};

}  // namespace warpsan::detect
