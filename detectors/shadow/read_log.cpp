#include "detectors/shadow/read_log.h"

#include <algorithm>

#include "detectors/shadow/line_pieces.h"
#include "detectors/shadow/shadow.h"
#include "emu/support/bits.h"

namespace warpsan::detect {
namespace {

// A log is shortened whenever it has grown by this much, while the new part is still in the processor's cache.
constexpr std::size_t kLogGrowth = std::size_t{512} << 10;
constexpr std::size_t kLongestLog = std::size_t{64} << 20;

constexpr unsigned kBitsInWord = 64;

}  // namespace

ReadLog::ReadLog(const emu::Object& object, const OperationState& launch)
    : object_(object),
      timeline_(launch.activity->timeline),
      sequence_(launch.activity->sequence),
      watermark_(launch.watermark),
      first_tick_(launch.activity->first_tick),
      releases_(launch.activity->releases),
      // The bits that say what is covered should cost less than the log itself.
      shorten_at_(releases_ ? kLongestLog : std::clamp(object.size / 8, kLogGrowth, kLongestLog)) {
  WARPSAN_CHECK(object.size <= UINT32_MAX);
}

// Returns whether any of the bytes was not covered yet.
bool ReadLog::cover(std::size_t offset, std::size_t size) {
  bool is_new = false;
  for (const std::size_t end = offset + size; offset < end;) {
    const std::size_t count = std::min(end - offset, kBitsInWord - offset % kBitsInWord);
    const std::uint64_t bits = ~std::uint64_t{0} >> (kBitsInWord - count) << offset % kBitsInWord;
    std::uint64_t& word = covered_[offset / kBitsInWord];
    is_new |= (word & bits) != bits;
    word |= bits;
    offset += count;
  }
  return is_new;
}

bool ReadLog::covers_more(const Run& run) {
  bool is_new = false;
  const bool is_one_range = run.active == emu::kAllLanes && run.pattern->stride == static_cast<int>(run.size);
  const LaneMask lanes = run.pattern->stride == 0 ? run.active & -run.active : run.active;
  for (std::size_t i = 0, first = run.last_offset; i < (run.offset_step != 0 ? run.count : 1);
       ++i, first -= run.offset_step) {
    if (is_one_range) {
      is_new |= cover(first, emu::kWarpSize * run.size);
    } else {
      for (const unsigned lane_id : SetBits(lanes)) is_new |= cover(first + run.pattern->deltas[lane_id], run.size);
    }
  }
  return is_new;
}

LaneMask ReadLog::lanes_that_cover_more(const Scattered& read) {
  LaneMask lanes = 0;
  for (const unsigned lane_id : SetBits(read.active))
    lanes |= static_cast<LaneMask>(cover(read.offsets[lane_id], read.size)) << lane_id;
  return lanes;
}

// Other activities follow a launch that does not release as a whole or not at all, so one reader of a byte is enough.
void ReadLog::shorten() {
  if (!releases_) {
    covered_.resize(object_.size / kBitsInWord + 1);
    const auto new_runs = runs_.begin() + static_cast<std::ptrdiff_t>(covering_runs_);
    runs_.erase(std::remove_if(new_runs, runs_.end(), [&](const Run& run) { return !covers_more(run); }), runs_.end());
    const auto new_reads = scattered_.begin() + static_cast<std::ptrdiff_t>(covering_scattered_);
    for (Scattered& read : std::ranges::subrange(new_reads, scattered_.end()))
      read.active = lanes_that_cover_more(read);
    scattered_.erase(
        std::remove_if(new_reads, scattered_.end(), [](const Scattered& read) { return read.active == 0; }),
        scattered_.end());
    covering_runs_ = runs_.size();
    covering_scattered_ = scattered_.size();
  }
  if (bytes() > kLongestLog - kLogGrowth) record();
  if (!releases_) shorten_at_ = bytes() + kLogGrowth;
}

void ReadLog::record() {
  for (const Run& run : std::exchange(runs_, {})) {
    for (std::uint32_t later = run.count; later-- > 0;) {
      record(run.last_epoch - later * run.epoch_step, run.last_offset - later * run.offset_step, *run.pattern,
             run.active, run.size);
    }
  }
  emu::AddressPattern pattern{.stride = emu::AddressPattern::kNoStride};
  for (const Scattered& read : std::exchange(scattered_, {})) {
    std::ranges::copy(read.offsets, pattern.deltas.begin());
    record(read.epoch, 0, pattern, read.active, read.size);
  }
  covering_runs_ = covering_scattered_ = 0;
}

// The reads were checked as they were made, and every write since then has happened after them. So there is nothing to
// check now, and a byte that has been written since need not hear of them.
void ReadLog::record(Epoch epoch, std::size_t first, const emu::AddressPattern& pattern, LaneMask active,
                     std::size_t size) {
  const auto stands_for_it = [&](Epoch read) {
    return !releases_ && tick_of(read) >= first_tick_ && EpochOwner(read).activity->first_tick == first_tick_;
  };
  const auto add_to_line = [&](LineHistory& history, LineAccess read) {
    for (const LineAccess& other : history.accesses()) {
      if ((other.bytes & read.bytes) != 0 &&
          (other.writes() ? tick_of(other.epoch) > tick_of(epoch) : stands_for_it(other.epoch)))
        read.bytes &= ~other.bytes;
    }
    if (read.bytes == 0) return LineUpdate::unchanged;
    for (LineAccess& other : history.accesses()) {
      if (!other.writes() && other.epoch < watermark_) other.bytes &= ~read.bytes;
    }
    return history.add(read) ? LineUpdate::changed : LineUpdate::needs_cells;
  };

  Shadow& shadow = *shadow_of(object_);
  LaneMask for_cells = 0;
  const LaneSpans spans{object_.begin + first,         pattern, active, size, epoch, LineAccess::Role::read,
                        releases_ ? emu::kWarpSize : 1};
  for_each_line_piece(spans, [&](const LinePiece& piece) {
    if (!shadow.update_line(piece.line, [&](LineHistory& history) { return add_to_line(history, piece.access); }))
      for_cells |= piece.lanes;
  });

  for (const unsigned lane_id : SetBits(for_cells)) {
    shadow.for_each_slot(spans.address_of(lane_id), size, true, [&](Shadow::Slot& slot) {
      bool is_needed = true;
      slot.for_each_access([&](Epoch other, AccessClass type) {
        if (type.kind == emu::SiteKind::write) is_needed &= tick_of(other) < tick_of(epoch);
        if (type.kind == emu::SiteKind::read) is_needed &= !stands_for_it(other);
      });
      if (!is_needed) return;
      shadow.update(slot, nullptr, [&](History& history) {
        history.forget_reads_below(watermark_);
        history.add_unchecked(epoch + thread_bits(lane_id), {emu::SiteKind::read});
      });
    });
  }
}

}  // namespace warpsan::detect
