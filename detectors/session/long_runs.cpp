// Every launch and copy adds an activity and a segment, and takes ticks, of which an epoch has room for 2^33. Yet soon
// no epoch in shadow memory has most of those ticks. So they are garbage collected, by mark and compact:
//
//   1. Mark each tick that shadow memory holds.
//   2. Drop the other ticks from their segments, and free the activities that are left with none.
//   3. Only if ticks are running short, renumber the rest in order, in the segments and in shadow memory.
//
// Nothing is forgotten. Every stored epoch keeps its owner, its site and its order among the others, so verdicts and
// reports are those of a run without collections.
//
// A collection needs a *quiet* device, on which no launch is suspended, and pauses the host threads. Shadow memory is
// then the only place that holds ticks. Whatever else outlives an operation holds a Time or an ActivityPin instead, or
// notices that there has been a collection; see happens_before/timeline.h.
#include "detectors/session/long_runs.h"

#include <algorithm>

#include "detectors/happens_before/host_pause.h"
#include "detectors/happens_before/operation_state.h"
#include "detectors/happens_before/tick_collection.h"
#include "detectors/session/session.h"
#include "detectors/shadow/deferred_reads.h"
#include "detectors/shadow/stored_ticks.h"
#include "emu/support/log.h"

namespace warpsan::session {
namespace {

using detect::Tick;

// A collection waits for this many new segments, which take 9 MB with their activities. It also waits until they are as
// many as it kept, and one for every so many cells that it visited. So each operation pays a bounded share of its time,
// and the garbage stays a few percent of the size of the shadow.
constexpr std::size_t kFewestNewSegments = 32768;
constexpr std::size_t kCellsPerNewSegment = 256;
// A renumbering waits until half of the free ticks have been used, which leaves the other half for the next launch.
constexpr Tick kFewestNewTicks = Tick{1} << 24;

enum class Due : std::uint8_t { nothing, collection, renumbering };

// Only the thread that has the device uses it.
class CollectionSchedule {
 public:
  Due due_before_next_operation() {
    ++operations_;
    if (detect::next_tick() >= renumber_at_) return Due::renumbering;
    // A test needs both kinds.
    if (const std::uint64_t every = options().collect_every; every != 0 && operations_ >= every)
      return last_ == Due::renumbering ? Due::collection : Due::renumbering;
    return detect::segment_count() >= collect_at_ ? Due::collection : Due::nothing;
  }

  void note_done(Due done, std::size_t cells) {
    last_ = done;
    operations_ = 0;
    const std::size_t kept = detect::segment_count();
    collect_at_ = kept + std::max({kFewestNewSegments, kept, cells / kCellsPerNewSegment});
    if (done == Due::renumbering)
      renumber_at_ = detect::next_tick() + std::max(kFewestNewTicks, (detect::kTickLimit - detect::next_tick()) / 2);
  }

 private:
  std::size_t collect_at_ = kFewestNewSegments;
  Tick renumber_at_ = detect::kTickLimit / 2;
  Due last_ = Due::nothing;
  std::uint64_t operations_ = 0;  // since then
};

// Returns the work done, in cells.
std::size_t mark_and_drop() {
  detect::TickSet used;
  const std::size_t cells = detect::change_stored_ticks([&](Tick tick) {
    used.insert(tick);
    return tick;
  });
  detect::drop_unused_ticks(used);
  return cells;
}

}  // namespace

void collect_ticks_if_due() {
  static constinit CollectionSchedule schedule;
  const Due due = schedule.due_before_next_operation();
  if (due == Due::nothing || detect::unfinished_activity_count() != 0) return;
  const detect::HostPause pause;
  if (!pause.has_succeeded()) return;

  detect::record_all_logs();
  const std::size_t cells = mark_and_drop();
  if (due == Due::renumbering) detect::change_stored_ticks(detect::Renumbering());
  schedule.note_done(due, cells);
  log::debug("a collection visits {} cells and keeps {} segments; the next tick is {}", cells, detect::segment_count(),
             detect::next_tick());
}

}  // namespace warpsan::session
