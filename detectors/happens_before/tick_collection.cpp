#include "detectors/happens_before/tick_collection.h"

#include <algorithm>
#include <bit>

#include "detectors/happens_before/tick_table.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {
namespace {

constexpr unsigned kTicksPerWord = 64;
// Unused ticks between two used ones stay, up to this many. They cost no memory, and one more segment does.
constexpr Tick kLongestKeptGap = 64;

Segment part_of(const Segment& whole, Tick first, Tick end) {
  Segment part = whole;
  part.first = first;
  part.end = end;
  part.time = whole.time_of(first);
  part.first_block = whole.block_of(first);
  part.skipped = (whole.skipped + (first - whole.first)) % (Tick{1} << whole.block_shift);
  return part;
}

void add_used_parts(const Segment& segment, const TickSet& used, std::vector<Segment>& parts) {
  for (Tick next = used.find(segment.first, segment.end); next != segment.end;) {
    const Tick first = next;
    Tick end = 0;
    do {
      end = next + 1;
      next = used.find(end, segment.end);
    } while (next != segment.end && next - end <= kLongestKeptGap);
    parts.push_back(part_of(segment, first, end));
  }
}

}  // namespace

TickSet::TickSet() : end_(next_tick()) { pages_.reserve((end_ / kTicksPerWord + 1) * sizeof(std::uint64_t)); }

void TickSet::insert(Tick tick) {
  WARPSAN_CHECK(tick < end_);
  words()[tick / kTicksPerWord] |= std::uint64_t{1} << tick % kTicksPerWord;
}

Tick TickSet::find(Tick first, Tick end) const {
  WARPSAN_DCHECK(end <= end_);
  for (Tick tick = first; tick < end; tick = emu::round_up(tick + 1, kTicksPerWord)) {
    if (const std::uint64_t bits = words()[tick / kTicksPerWord] >> tick % kTicksPerWord; bits != 0)
      return std::min(end, tick + std::countr_zero(bits));
  }
  return end;
}

std::size_t segment_count() { return tick_table().count; }

void drop_unused_ticks(TickSet& used) {
  TickTable& all = tick_table();
  // An activity's first tick is thus in the set if and only if the activity stays.
  for (const Segment& segment : all.segments()) {
    if (segment.activity->pins != 0 || used.find(segment.first, segment.end) != segment.end)
      used.insert(segment.activity->first_tick);
  }
  std::vector<Segment> kept;
  for (const Segment& segment : all.segments()) add_used_parts(segment, used, kept);
  std::erase_if(all.activities, [&](const std::unique_ptr<Activity>& activity) {
    return used.find(activity->first_tick, activity->first_tick + 1) != activity->first_tick;
  });

  WARPSAN_CHECK(kept.size() <= TickTable::kMaxSegments);
  std::ranges::fill(all.segments(), Segment{});
  std::ranges::copy(kept, all.storage);
  all.count = kept.size();
  ++all.collections;
}

Renumbering::Renumbering() {
  TickTable& all = tick_table();
  Tick next = kFirstTick;
  for (Segment& segment : all.segments()) {
    moves_.push_back({segment.first, segment.end, next});
    segment.end = next + (segment.end - segment.first);
    segment.first = std::exchange(next, segment.end);
  }
  for (const std::unique_ptr<Activity>& activity : all.activities) activity->first_tick = (*this)(activity->first_tick);
  all.renumbered_at = all.time_of_recent(all.next);
  all.next = all.first_recent = next;
  ++all.collections;
}

Tick Renumbering::operator()(Tick old) const {
  const auto move = std::ranges::upper_bound(moves_, old, {}, &Move::end);
  WARPSAN_CHECK(move != moves_.end() && move->first <= old);
  return move->to + (old - move->first);
}

}  // namespace warpsan::detect
