#include "detectors/happens_before/timeline.h"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>

#include "emu/core/events/hooks.h"
#include "emu/core/memory/modules.h"
#include "emu/core/memory/pages.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

constexpr std::size_t kMaxSegments = std::size_t{1} << 30;

// Segments are only appended, so readers need no lock.
struct TickTable {
  SpinLock lock;
  std::deque<Activity> activities;
  Segment* segments = static_cast<Segment*>(emu::reserve_pages(kMaxSegments * sizeof(Segment)));
  std::atomic<std::size_t> count = 0;
  std::atomic<Tick> next = kFirstTick;
};

TickTable& tick_table() { return immortal<TickTable>(); }

}  // namespace

Activity& new_activity() {
  const std::scoped_lock guard(tick_table().lock);
  return tick_table().activities.emplace_back();
}

const Segment& reserve_ticks(const Activity& activity, const emu::Kernel* kernel, std::uint64_t first_block,
                             std::uint64_t blocks, unsigned block_shift) {
  WARPSAN_CHECK(blocks != 0);
  TickTable& all = tick_table();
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
  const Segment* begin = tick_table().segments;
  const Segment* found = std::ranges::upper_bound(begin, begin + tick_table().count, tick, {}, &Segment::end);
  WARPSAN_CHECK(found != begin + tick_table().count && found->contains(tick));
  recent[oldest++ % recent.size()] = found;
  return *found;
}

Tick next_tick() { return tick_table().next; }

const emu::Site& site_of(Epoch epoch) { return emu::site_by_id(segment_of(tick_of(epoch)).kernel, site_id_of(epoch)); }

EpochOwner::EpochOwner(Epoch epoch) : thread(thread_of(epoch)), tick(tick_of(epoch)) {
  const Segment& segment = segment_of(tick);
  activity = segment.activity;
  block = segment.first_block + ((tick - segment.first) >> segment.block_shift);
}

bool happens_before(const EpochOwner& owner, const VectorClock& clock) {
  if (clock.empty()) return false;
  const Activity& activity = *owner.activity;
  if (happens_before(activity, clock)) return true;
  if (!activity.releases) return false;
  const auto keys = {clock_key::thread(activity, owner.block, owner.thread), clock_key::block(activity, owner.block),
                     clock_key::warp(activity, owner.block, owner.warp()), clock_key::grid(activity)};
  return std::ranges::any_of(keys, [&](std::uint64_t key) { return clock.at(key) > owner.tick; });
}

void WatermarkedClock::join(const WatermarkedClock& other) {
  clock.join(other.clock);
  covered_segments_ = std::max(covered_segments_, other.covered_segments_);
  watermark_ = std::max(watermark_, other.watermark_);
}

void WatermarkedClock::raise_watermark(const Activity* also, Tick also_before) {
  const TickTable& all = tick_table();
  for (; covered_segments_ < all.count; ++covered_segments_) {
    const Segment& segment = all.segments[covered_segments_];
    if (segment.activity == also ? segment.end > also_before : !happens_before(*segment.activity, clock)) break;
    watermark_ = segment.end;
  }
}

}  // namespace warpsan::detect
