#include "detectors/happens_before/timeline.h"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>

#include "emu/core/events/hooks.h"
#include "emu/core/memory/pages.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

constexpr std::size_t kMaxSegments = std::size_t{1} << 30;

// Segments are only appended, so readers need no lock.
struct Ledger {
  SpinLock lock;
  std::deque<Activity> activities;
  Segment* segments = static_cast<Segment*>(emu::reserve_pages(kMaxSegments * sizeof(Segment)));
  std::atomic<std::size_t> count = 0;
  std::atomic<Tick> next = kFirstTick;
};

Ledger& ledger() { return immortal<Ledger>(); }

}  // namespace

Activity& new_activity() {
  const std::scoped_lock guard(ledger().lock);
  return ledger().activities.emplace_back();
}

const Segment& reserve_ticks(const Activity& activity, const emu::Kernel* kernel, std::uint64_t first_block,
                             std::uint64_t blocks, unsigned block_shift) {
  Ledger& all = ledger();
  std::unique_lock guard(all.lock);
  if (blocks >= (kTickLimit - all.next) >> block_shift || all.count == kMaxSegments) {
    guard.unlock();
    emu::hooks::on_limit("the run needs more than 2^33 steps of logical time (blocks, barriers and fences)");
  }
  Segment& segment = all.segments[all.count];
  segment = {all.next, all.next + (blocks << block_shift), &activity, kernel, first_block, block_shift};
  all.next = segment.end;
  ++all.count;
  return segment;
}

const Segment& segment_of(Tick tick) {
  static thread_local std::array<const Segment*, 4> recent{};
  static thread_local unsigned oldest = 0;
  for (const Segment* each : recent) {
    if (each != nullptr && each->contains(tick)) return *each;
  }
  const Segment* begin = ledger().segments;
  const Segment* found = std::ranges::upper_bound(begin, begin + ledger().count, tick, {}, &Segment::end);
  recent[oldest++ % recent.size()] = found;
  return *found;
}

Tick next_tick() { return ledger().next; }

Party::Party(Stamp stamp) : thread(thread_of(stamp)), tick(tick_of(stamp)) {
  const Segment& segment = segment_of(tick);
  activity = segment.activity;
  block = segment.first_block + ((tick - segment.first) >> segment.block_shift);
}

bool knows(const Clock& clock, const Party& party) {
  if (clock.empty()) return false;
  const Activity& activity = *party.activity;
  if (knows(clock, activity)) return true;
  if (!activity.releases) return false;
  const auto keys = {fact::thread(activity, party.block, party.thread), fact::block(activity, party.block),
                     fact::warp(activity, party.block, party.warp()), fact::grid(activity)};
  return std::ranges::any_of(keys, [&](std::uint64_t key) { return clock.at(key) > party.tick; });
}

void Knowledge::join(const Knowledge& other) {
  clock.join(other.clock);
  settled_segments_ = std::max(settled_segments_, other.settled_segments_);
  horizon_ = std::max(horizon_, other.horizon_);
}

void Knowledge::settle(const Activity* also, Tick also_before) {
  const Ledger& all = ledger();
  for (; settled_segments_ < all.count; ++settled_segments_) {
    const Segment& segment = all.segments[settled_segments_];
    if (segment.activity == also ? segment.end > also_before : !knows(clock, *segment.activity)) break;
    horizon_ = segment.end;
  }
}

}  // namespace warpsan::detect
