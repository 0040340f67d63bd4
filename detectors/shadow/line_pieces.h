// Cuts a warp's access into the pieces that compact lines can hold: those that lie in one line, and whose threads
// follow one rule.
#pragma once

#include "detectors/shadow/line.h"
#include "emu/core/instructions/address_patterns.h"

namespace warpsan::detect {

constexpr unsigned kLongestStrideInLine = kLineBytes / 2;

struct LinePiece {
  std::uintptr_t line;  // its address
  LineAccess access;
  emu::LaneMask lanes;  // those that have a byte in it
  bool is_of_one_lane = false;
};

// What the pieces are cut from.
struct LaneSpans {
  std::uintptr_t first;  // lane 0's address
  const emu::AddressPattern& pattern;
  emu::LaneMask active;
  std::size_t size;
  Epoch epoch;  // lane 0's
  LineAccess::Role role;
  // Of the lanes in a row that read one address, only so many are wanted.
  unsigned most_alike = emu::kWarpSize;

  [[nodiscard]] std::uintptr_t address_of(unsigned lane_id) const { return first + pattern.deltas[lane_id]; }
};

namespace pieces {

constexpr emu::LaneMask lanes_between(unsigned first, unsigned count) {
  return emu::kAllLanes >> (emu::kWarpSize - count) << first;
}

// `count` active lanes from `first` on, each `stride` bytes after the one before.
template <class Visit>
[[gnu::always_inline]] inline void cut_run(const LaneSpans& spans, unsigned first, unsigned count, unsigned stride,
                                           Visit& visit) {
  const std::uintptr_t begin = spans.address_of(first), end = begin + (count - 1) * stride + spans.size;
  const auto thread = static_cast<int>(spans.epoch.thread() + first);
  std::uintptr_t element = begin;  // the first that does not end before the line
  for (std::uintptr_t line = begin / kLineBytes * kLineBytes; line < end; line += kLineBytes) {
    const auto start = static_cast<int>(begin - line);  // negative after the first line
    const auto clipped = [](int from, int to) {
      return bytes_between(std::max(from, 0), std::min<int>(to, kLineBytes));
    };
    LinePiece piece{line,
                    {0, spans.epoch.without_thread(), {thread * static_cast<int>(stride) - start, stride, spans.role}},
                    lanes_between(first, count)};
    if (stride == spans.size && start <= 0 && end - line >= kLineBytes) {
      piece.access.bytes = kWholeLine;
    } else if (stride == spans.size || count == 1) {
      piece.access.bytes = clipped(start, static_cast<int>(end - line));
    } else {
      for (; element < std::min(end, line + kLineBytes); element += stride) {
        const auto from = static_cast<int>(element - line);
        piece.access.bytes |= clipped(from, from + static_cast<int>(spans.size));
        if (element + spans.size > line + kLineBytes) break;
      }
    }
    visit(piece);
  }
}

template <class Visit>
[[gnu::always_inline]] inline void cut_lane(const LaneSpans& spans, unsigned lane_id, Visit& visit) {
  const std::uintptr_t begin = spans.address_of(lane_id), end = begin + spans.size;
  for (std::uintptr_t line = begin / kLineBytes * kLineBytes; line < end; line += kLineBytes) {
    const LineBytes bytes = bytes_between(std::max(begin, line) - line, std::min(end, line + kLineBytes) - line);
    visit(LinePiece{line, LineAccess::by_thread(bytes, spans.epoch.plus_threads(lane_id), spans.role), 1U << lane_id,
                    true});
  }
}

}  // namespace pieces

// The same as the next, in a fraction of the time, for an access whose pieces are all kLanes consecutive elements and
// are aligned to their length. Returns false, having visited nothing, for any other.
template <std::size_t kSize, unsigned kLanes, class Visit>
[[gnu::always_inline]] inline bool try_aligned_line_pieces(const LaneSpans& spans, Visit visit) {
  constexpr unsigned kBytes = kLanes * kSize;
  static_assert(kBytes <= kLineBytes);
  const emu::InternedPattern* pattern = emu::as_interned(spans.pattern);
  if (spans.active != emu::kAllLanes || pattern == nullptr || pattern->segment_stride != kSize ||
      pattern->segment_lanes < kLanes)
    return false;
  std::uintptr_t starts = 0;
  for (unsigned first = 0; first < emu::kWarpSize; first += kLanes) starts |= spans.address_of(first);
  if (starts % kBytes != 0) return false;
#pragma nounroll
  for (unsigned first = 0; first < emu::kWarpSize; first += kLanes) {
    const unsigned start = spans.address_of(first) % kLineBytes;
    const LineUse use(static_cast<int>((spans.epoch.thread() + first) * kSize - start), kSize, spans.role);
    visit(LinePiece{
        spans.address_of(first) - start,
        {kBytes == kLineBytes ? kWholeLine : bytes_between(start, start + kBytes), spans.epoch.without_thread(), use},
        pieces::lanes_between(first, kLanes)});
  }
  return true;
}

// Calls visit(LinePiece) for each, in the order of the lanes.
template <class Visit>
[[gnu::always_inline]] inline void for_each_line_piece(const LaneSpans& spans, Visit visit) {
  const auto step_after = [&](unsigned lane_id) { return spans.address_of(lane_id + 1) - spans.address_of(lane_id); };
  for (emu::LaneMask left = spans.active; left != 0;) {
    const unsigned first = std::countr_zero(left);
    // The step comes from the pattern even if the next lane is inactive, so that pieces with holes between them merge.
    const std::uintptr_t step = step_after(std::min(first, emu::kWarpSize - 2));
    const unsigned active_run = std::countr_one(left >> first);
    const emu::InternedPattern* interned = emu::as_interned(spans.pattern);
    unsigned count = 1;
    if (spans.pattern.stride != emu::AddressPattern::kNoStride) {
      count = active_run;
    } else if (interned != nullptr && interned->segment_lanes > 2) {
      count = std::min(active_run, interned->segment_lanes - (first & (interned->segment_lanes - 1)));
    } else {
      while (count < active_run && step_after(first + count - 1) == step) ++count;
    }

    // A lane that has a line to itself is taken as one thread, so that its next accesses there merge with this one.
    if (step >= spans.size && step <= kLongestStrideInLine) {
      pieces::cut_run(spans, first, count, step, visit);
    } else {
      const unsigned wanted = step == 0 ? std::min(count, spans.most_alike) : count;
      for (unsigned lane_id = first; lane_id < first + wanted; ++lane_id) {
        auto visit_for_all = [&](LinePiece piece) __attribute__((always_inline)) {
          if (step == 0) piece.lanes = pieces::lanes_between(first, count);
          visit(piece);
        };
        pieces::cut_lane(spans, lane_id, visit_for_all);
      }
    }
    left &= ~pieces::lanes_between(first, count);
  }
}

}  // namespace warpsan::detect
