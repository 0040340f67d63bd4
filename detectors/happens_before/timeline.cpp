#include "detectors/happens_before/timeline.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "detectors/happens_before/tick_table.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/modules.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {
namespace {

// The index of the first segment that has a tick of this time or later.
std::size_t first_segment_from(Time time) {
  const std::span<const Segment> segments = tick_table().segments();
  const auto end_of = [](const Segment& segment) { return segment.time_of(segment.end); };
  return std::ranges::upper_bound(segments, time, {}, end_of) - segments.begin();
}

// Consecutive numbers of blocks, as clock_key has them.
struct BlockNumbers {
  const Activity* owner;  // null if they are those of activities that have been collected
  Time end;
};

BlockNumbers block_numbers_from(Time first) {
  const std::span<const Segment> segments = tick_table().segments();
  const auto next = std::ranges::upper_bound(segments, first, {}, &Segment::time);
  if (next != segments.begin()) {
    const Activity* activity = std::prev(next)->activity;
    if (const Time end = activity->first_time + activity->first_blocks; first < end) return {activity, end};
  }
  return {nullptr, next != segments.end() ? next->time : first + 1};
}

// A long history is mostly in the order of its ticks, so the neighbours of the `last` segment found come first.
const Segment& search_for(Tick tick, const Segment* last) {
  const std::span<const Segment> segments = tick_table().segments();
  if (last != nullptr) {
    const auto index = static_cast<std::size_t>(last - segments.data());
    for (const std::size_t neighbour : {index + 1, index - 1}) {
      if (neighbour < segments.size() && segments[neighbour].contains(tick)) return segments[neighbour];
    }
  }
  const auto found = std::ranges::upper_bound(segments, tick, {}, &Segment::end);
  WARPSAN_CHECK(found != segments.end() && found->contains(tick));
  return *found;
}

// For one range of keys. `first_of` gives the lowest key that a block has there.
void drop_redundant_entries(VectorClock& clock, std::uint64_t (*first_of)(Time block_number)) {
  const std::uint64_t keys_of_block = first_of({1}) - first_of({0});
  for (Time next;;) {
    const std::optional<std::uint64_t> key = clock.first_key_from(first_of(next));
    if (!key) return;
    const Time number{(*key - first_of({0})) / keys_of_block};
    if (number >= kTimeLimit) return;
    const auto [owner, end] = block_numbers_from(number);
    next = end;
    // A Thrust call that is still in progress may get more launches, which the clock would not cover.
    const bool may_go_on = owner != nullptr && owner->kind == Activity::Kind::call && owner->pins != 0;
    if (owner == nullptr || (!may_go_on && happens_before(*owner, clock))) clock.erase_keys(*key, first_of(end));
  }
}

}  // namespace

Activity& new_activity() {
  const std::scoped_lock guard(tick_table().lock);
  return *tick_table().activities.emplace_back(std::make_unique<Activity>());
}

const Segment& reserve_ticks(const Activity& activity, const emu::Kernel* kernel, std::uint64_t first_block,
                             std::uint64_t blocks, unsigned block_shift, Queue queue) {
  WARPSAN_CHECK(blocks != 0);
  TickTable& all = tick_table();
  std::unique_lock guard(all.lock);
  const Time now = next_time();
  if (blocks >= std::min(kTickLimit - all.next, kTimeLimit - now) >> block_shift ||
      all.count == TickTable::kMaxSegments) {
    guard.unlock();
    emu::hooks::on_limit(
        "the run needs more than 2^33 steps of logical time (blocks, barriers and fences) at once, or 2^51 in all");
  }
  Segment& segment = all.storage[all.count];
  segment = {all.next, all.next + (blocks << block_shift), now, &activity, kernel, first_block, block_shift, 0, queue};
  all.next = segment.end;
  ++all.count;
  return segment;
}

const Segment& reserve_first_ticks(Activity& activity, const emu::Kernel* kernel, std::uint64_t blocks,
                                   unsigned block_shift) {
  WARPSAN_CHECK(activity.first_tick == 0);
  const Segment& segment = reserve_ticks(activity, kernel, 0, blocks, block_shift);
  activity.first_tick = segment.first;
  activity.first_time = segment.time;
  activity.first_blocks = blocks;
  return segment;
}

const Segment& segment_of(Tick tick) {
  static thread_local std::array<const Segment*, 4> recent{};
  static thread_local unsigned oldest = 0;
  for (const Segment* each : recent) {
    if (each != nullptr && each->contains(tick)) return *each;
  }
  const Segment& found = search_for(tick, recent[(oldest - 1) % recent.size()]);
  recent[oldest++ % recent.size()] = &found;
  return found;
}

Tick next_tick() { return tick_table().next; }
Time next_time() { return tick_table().time_of_recent(next_tick()); }
Time last_renumbering() { return tick_table().renumbered_at; }

Tick first_tick_from(Time time) {
  const TickTable& all = tick_table();
  if (time >= all.renumbered_at) return all.first_recent + (time - all.renumbered_at);
  const std::size_t index = first_segment_from(time);
  if (index == all.count) return all.first_recent;
  const Segment& segment = all.storage[index];
  return std::min(all.first_recent, segment.first + (std::max(time, segment.time) - segment.time));
}

const emu::Site& site_of(Epoch epoch) { return emu::site_by_id(segment_of(epoch.tick()).kernel, epoch.site_id()); }

EpochOwner::EpochOwner(Epoch epoch) : thread(epoch.thread()), tick(epoch.tick()) {
  const Segment& segment = segment_of(tick);
  activity = segment.activity;
  block = segment.block_of(tick);
  time = segment.time_of(tick);
  queue = segment.queue;
}

std::uint64_t clock_key::queue(const Activity& activity, std::uint64_t block, Queue queue, unsigned rank) {
  constexpr unsigned kThreads = emu::kMaxThreadsPerBlock, kWarpgroupThreads = 4 * emu::kWarpSize;
  constexpr unsigned kFirstOfProducts = 2 * kThreads,
                     kFirstOfBarriers = kFirstOfProducts + kThreads / kWarpgroupThreads;
  static_assert(first_queue_of({0}) + kFirstOfBarriers + kMostBarrierQueues <= first_queue_of({1}));
  const std::uint64_t first = first_queue_of(activity.first_time + block);
  switch (queue) {
    case Queue::bulk_reads: return first + rank;
    case Queue::bulk_writes: return first + kThreads + rank;
    case Queue::products: return first + kFirstOfProducts + rank / kWarpgroupThreads;
    default:
      WARPSAN_DCHECK(queue >= Queue::first_of_barriers);
      return first + kFirstOfBarriers +
             (static_cast<unsigned>(queue) - static_cast<unsigned>(Queue::first_of_barriers));
  }
}

bool happens_before(const EpochOwner& owner, const VectorClock& clock) {
  if (clock.empty()) return false;
  const Activity& activity = *owner.activity;
  if (happens_before(activity, clock)) return true;
  if (!activity.releases) return false;
  if (owner.is_asynchronous()) return clock.at(clock_key::of(owner)) > owner.time.steps;
  const auto keys = {clock_key::thread(activity, owner.block, owner.thread), clock_key::block(activity, owner.block),
                     clock_key::warp(activity, owner.block, owner.warp()), clock_key::grid(activity)};
  return std::ranges::any_of(keys, [&](std::uint64_t key) { return clock.at(key) > owner.time.steps; });
}

void drop_redundant_entries(VectorClock& clock) {
  drop_redundant_entries(clock, clock_key::first_of);
  drop_redundant_entries(clock, clock_key::first_queue_of);
}

void WatermarkedClock::join(const WatermarkedClock& other) {
  clock.join(other.clock);
  if (other.watermark_.time > watermark_.time) watermark_ = other.watermark_;
}

bool WatermarkedClock::is_stale() const { return watermark_.collections != tick_table().collections; }

void WatermarkedClock::raise_watermark(const Activity* also, Tick also_before) {
  const TickTable& all = tick_table();
  if (is_stale()) {
    const Time time = watermark_.time;
    watermark_ = {time, all.collections, first_segment_from(time), first_tick_from(time)};
  }
  for (; watermark_.covered_segments < all.count; ++watermark_.covered_segments) {
    const Segment& segment = all.storage[watermark_.covered_segments];
    // Any ticks between the last segment and this one have been dropped.
    watermark_.tick = segment.first;
    if (segment.activity == also ? segment.end > also_before : !happens_before(*segment.activity, clock)) break;
    watermark_.tick = segment.end;
    watermark_.time = segment.time_of(segment.end);
  }
}

}  // namespace warpsan::detect
