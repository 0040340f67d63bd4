#include "detectors/shadow/read_log.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "detectors/shadow/limits.h"
#include "detectors/shadow/line_pieces.h"
#include "detectors/shadow/shadow.h"
#include "emu/support/bits.h"

namespace warpsan::detect {
namespace {

struct Extent {
  std::size_t begin, end;
};

// What a pattern's lanes access, from lane 0's address, with neighbours joined.
boost::container::static_vector<Extent, emu::kWarpSize> extents_of(const ReadLog::Run& run) {
  boost::container::static_vector<Extent, emu::kWarpSize> extents;
  for (const unsigned lane_id : SetBits(run.active)) {
    const auto begin = static_cast<std::size_t>(run.pattern->deltas[lane_id]);
    if (!extents.empty() && begin - extents.back().begin <= extents.back().end - extents.back().begin) {
      extents.back().end = extents.back().begin +
                           std::max(extents.back().end - extents.back().begin, begin + run.size - extents.back().begin);
    } else {
      extents.push_back({begin, begin + run.size});
    }
  }
  return extents;
}

}  // namespace

ReadLog::ReadLog(const emu::Object& object, const OperationState& launch)
    : object_(object),
      timeline_(launch.activity->timeline),
      sequence_(launch.activity->sequence),
      watermark_(launch.watermark),
      first_tick_(launch.activity->first_tick),
      releases_(launch.activity->releases) {
  WARPSAN_CHECK(object.size <= UINT32_MAX);
}

bool ReadLog::covers_more(const Run& run) {
  bool is_new = false;
  for (std::uint32_t later = 0; later < (run.repeat_step.offset == 0 ? 1 : run.repeats); ++later)
    is_new |= covers_more(run, run.repeat_step.back_from(run.last, later).offset);
  return is_new;
}

// For one repeat.
bool ReadLog::covers_more(const Run& run, std::size_t last_offset) {
  const std::size_t first = last_offset - (run.count - 1) * run.step.offset;
  const auto [lowest, highest] =
      std::minmax({static_cast<std::int64_t>(first), static_cast<std::int64_t>(last_offset)});
  const std::size_t step = std::abs(static_cast<std::int64_t>(run.step.offset));
  bool is_new = false;
  for (const Extent& extent : extents_of(run)) {
    if (step <= extent.end - extent.begin) {
      is_new |= covered_.add(lowest + extent.begin, highest + extent.end);
    } else if (!covered_.has_pages(lowest + extent.begin, highest + extent.end)) {
      for (std::size_t i = 0; i < run.count; ++i)
        is_new |= covered_.add(lowest + i * step + extent.begin, lowest + i * step + extent.end);
    }
  }
  return is_new;
}

LaneMask ReadLog::lanes_that_cover_more(const Scattered& read) {
  LaneMask lanes = 0;
  for (const unsigned lane_id : SetBits(read.active)) {
    const std::size_t offset = read.offsets[lane_id];
    lanes |= static_cast<LaneMask>(covered_.add(offset, offset + std::size_t{read.size} * read.counts[lane_id]))
             << lane_id;
  }
  return lanes;
}

// Other activities follow a launch that does not release as a whole or not at all, so one reader of a byte is enough.
void ReadLog::drop_redundant_reads() {
  covered_.prepare(object_.size);
  auto* const new_runs = runs_.begin() + static_cast<std::ptrdiff_t>(covering_runs_);
  runs_.truncate(std::remove_if(new_runs, runs_.end(), [&](const Run& run) { return !covers_more(run); }));
  auto* const new_reads = scattered_.begin() + static_cast<std::ptrdiff_t>(covering_scattered_);
  for (Scattered& read : std::ranges::subrange(new_reads, scattered_.end())) read.active = lanes_that_cover_more(read);
  scattered_.truncate(
      std::remove_if(new_reads, scattered_.end(), [](const Scattered& read) { return read.active == 0; }));
  covering_runs_ = runs_.size();
  covering_scattered_ = scattered_.size();
}

void ReadLog::make_room() {
  const auto make_room_in = [&](auto& list, std::size_t short_list) {
    constexpr std::size_t kElement = sizeof *list.begin();
    const std::size_t capacity = list.capacity() * kElement;
    if (!list.is_full()) return;
    if (capacity < short_list) return list.grow_if_full();

    const std::size_t worth_shortening =
        releases_ ? shadow_limits.longest_list
                  : std::min(shadow_limits.redundancy * object_.size, shadow_limits.longest_list);
    if (capacity + kElement > worth_shortening && !releases_) drop_redundant_reads();
    if (list.size() <= list.capacity() / 2) return;
    if (capacity + kElement > shadow_limits.longest_list) return record();
    list.reserve(std::min(std::max(worth_shortening, 2 * capacity), shadow_limits.longest_list) / kElement);
  };
  while (!has_room()) {
    make_room_in(runs_, shadow_limits.short_run_list);
    make_room_in(scattered_, shadow_limits.short_scattered_list);
  }
}

void ReadLog::record() {
  for (const Run& run : runs_) {
    for (std::uint32_t later_repeats = run.repeats; later_repeats-- > 0;) {
      const Place last = run.repeat_step.back_from(run.last, later_repeats);
      for (std::uint32_t later = run.count; later-- > 0;) {
        const Place read = run.step.back_from(last, later);
        record(read.epoch, read.offset, *run.pattern, run.active, run.size);
      }
    }
  }
  emu::AddressPattern pattern{.stride = emu::AddressPattern::kNoStride};
  for (const Scattered& read : scattered_) {
    std::ranges::copy(read.offsets, pattern.deltas.begin());
    for (unsigned done = 0, most = std::ranges::max(read.counts); done < most; ++done)
      record(read.epoch, std::size_t{done} * read.size, pattern,
             read.active & emu::lanes_where(read.wide_counts() > done), read.size);
  }
  runs_.clear();
  scattered_.clear();
  covering_runs_ = covering_scattered_ = 0;
}

// The reads were checked as they were made, and every write since then has happened after them. So there is nothing to
// check now, and a byte that has been written since need not hear of them.
void ReadLog::record(Epoch epoch, std::size_t first, const emu::AddressPattern& pattern, LaneMask active,
                     std::size_t size) {
  const auto stands_for_it = [&](Epoch read) {
    return !releases_ && read.tick() >= first_tick_ && EpochOwner(read).activity->first_tick == first_tick_;
  };
  const auto add_to_line = [&](auto& line, LineAccess read) {
    for (const LineAccess& other : line.accesses()) {
      if ((other.bytes & read.bytes) != 0 &&
          (other.writes() ? other.epoch.tick() > epoch.tick() : stands_for_it(other.epoch)))
        read.bytes &= ~other.bytes;
    }
    if (read.bytes == 0) return true;
    for (LineAccess& other : line.accesses()) {
      if (!other.writes() && other.epoch < watermark_) other.bytes &= ~read.bytes;
    }
    return line.add(read);
  };

  Shadow& shadow = *shadow_of(object_);
  LaneMask for_cells = 0;
  const LaneSpans spans{object_.begin + first,         pattern, active, size, epoch, LineAccess::Role::read,
                        releases_ ? emu::kWarpSize : 1};
  for_each_line_piece(spans, [&](const LinePiece& piece) {
    if (!shadow.try_change_line(piece.line, [&](auto& line) { return add_to_line(line, piece.access); }))
      for_cells |= piece.lanes;
  });

  // One launch's logs are recorded together, so a reader that stands for this one is the latest.
  const auto makes_it_redundant = [&](const History::Group& group) {
    const Epoch latest = group.epochs.back();
    return group.type.kind == emu::SiteKind::write ? latest.tick() > epoch.tick()
                                                   : group.type.kind == emu::SiteKind::read && stands_for_it(latest);
  };
  for (const unsigned lane_id : SetBits(for_cells)) {
    shadow.for_each_slot(spans.address_of(lane_id), size, true, [&](Shadow::Slot& slot) {
      History unpacked = slot.history() == nullptr ? History(slot) : History();
      if (std::ranges::any_of((slot.history() != nullptr ? *slot.history() : unpacked).groups(), makes_it_redundant))
        return;
      shadow.update(slot, nullptr, [&](History& history) {
        history.forget_reads_below(watermark_);
        history.add_unchecked(epoch.plus_threads(lane_id), {emu::SiteKind::read});
      });
    });
  }
}

}  // namespace warpsan::detect
