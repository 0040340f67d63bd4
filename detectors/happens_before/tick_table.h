// The table of segments, which timeline.cpp appends to and tick_collection.cpp shortens. Nothing else includes this.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "detectors/happens_before/timeline.h"
#include "emu/core/memory/pages.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {

// Between collections segments are only appended, so readers need no lock. A collection has the table to itself.
struct TickTable {
  static constexpr std::size_t kMaxSegments = std::size_t{1} << 30;

  // In the order of their ticks, which is that of their times too.
  [[nodiscard]] std::span<Segment> segments() const { return {storage, count}; }
  // For a tick that was given out since the last renumbering, or is the next.
  [[nodiscard]] Time time_of_recent(Tick tick) const { return renumbered_at + (tick - first_recent); }

  SpinLock lock;
  std::vector<std::unique_ptr<Activity>> activities;
  // Past `count` it holds empty segments, so a stale pointer into it leads to a true segment or an empty one.
  Segment* storage = static_cast<Segment*>(emu::reserve_pages(kMaxSegments * sizeof(Segment)));
  std::atomic<std::size_t> count = 0;
  std::atomic<Tick> next = kFirstTick;

  std::uint64_t collections = 0;
  // The first tick that was given out after the last renumbering, and its time.
  Tick first_recent = kFirstTick;
  Time renumbered_at{kFirstTick};
};

inline TickTable& tick_table() { return immortal<TickTable>(); }

}  // namespace warpsan::detect
