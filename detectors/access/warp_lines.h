// Takes a warp's access to global memory through compact lines.
#pragma once

#include "detectors/access/warps.h"
#include "detectors/shadow/line_pieces.h"
#include "detectors/shadow/line_rule.h"
#include "detectors/shadow/shadow.h"
#include "detectors/shadow/warp_access.h"
#include "emu/core/vectors/vector_code.h"

namespace warpsan::detect {

// See shadow/line_rule.h.
struct WarpJudge {
  BlockState& state;
  bool only_reads, is_non_coherent, starts_written;

  [[nodiscard, gnu::always_inline]] Standing standing_of(const LineAccess& earlier) const {
    return detect::standing_of(state, earlier.epoch);
  }
  [[nodiscard]] Independence independence() const { return state.independence; }
  [[nodiscard]] bool only_reads_object() const { return only_reads; }
  [[nodiscard]] bool accepts(LineBytes undefined, LineBytes never) const {
    return undefined == 0 && (never == 0 || starts_written);
  }
  [[nodiscard]] bool may_be_stale(Epoch write) const { return is_non_coherent && write >= state.launch_epoch; }
};

// Takes a warp's read through its lines, a piece at a time.
class LineReader {
 public:
  [[gnu::always_inline]] explicit LineReader(const WarpAccess& read)
      : shadow_(*shadow_of(read.object)),
        judge_{read.state, !read.state.activity->releases && !read.state.operation->writable.contains(read.object),
               emu::is_non_coherent(read.site.form), shadow_.counts_as_written(read.object)} {}

  [[nodiscard, gnu::always_inline]] LaneSpans spans_of(const WarpAccess& read) const {
    const unsigned most_alike = judge_.only_reads                                     ? 1
                                : read.state.independence == Independence::of_threads ? 2
                                                                                      : emu::kWarpSize;
    return {read.object.begin + read.first, read.pattern, read.active, read.size, read.epoch(),
            LineAccess::Role::read,         most_alike};
  }

  // Returns false if the piece needs word cells.
  [[gnu::always_inline]] bool take(const LinePiece& piece) {
    const auto is_past_definition = [&](const LineAccess& write) __attribute__((always_inline)) {
      return write.epoch < judge_.state.watermark && write.role() == LineAccess::Role::write &&
             (piece.access.bytes & ~write.bytes) == 0 && !judge_.may_be_stale(write.epoch);
    };
    if (piece.is_of_one_lane && shadow_.line_at(piece.line).try_extend_last(piece.access, is_past_definition))
      return true;
    bool is_represented = false;
    if (shadow_.line_at(piece.line).is_read_often()) {
      shadow_.try_peek_line(piece.line, [&](LineAccesses accesses) __attribute__((always_inline)) {
        is_represented = check_read(accesses, piece.access, judge_) == 0;
      });
    }
    return is_represented || shadow_.try_change_line(piece.line, [&](auto& line) __attribute__((always_inline)) {
      return read_line(line, piece.access, judge_);
    });
  }

 private:
  Shadow& shadow_;
  WarpJudge judge_;
};

// The same for a write.
class LineWriter {
 public:
  [[gnu::always_inline]] explicit LineWriter(const WarpAccess& write)
      : shadow_(*shadow_of(write.object)),
        judge_{write.state},
        are_lanes_far_apart_(write.end - write.begin > std::size_t{kLineBytes} * std::popcount(write.active)) {}

  [[nodiscard, gnu::always_inline]] static LaneSpans spans_of(const WarpAccess& write) {
    return {write.object.begin + write.first, write.pattern, write.active, write.size, write.epoch(),
            LineAccess::Role::write};
  }

  [[gnu::always_inline]] bool take(const LinePiece& piece) {
    const auto is_past = [&](const LineAccess& write) { return write.epoch < judge_.state.watermark; };
    if (piece.is_of_one_lane && shadow_.line_at(piece.line).try_extend_last(piece.access, is_past)) return true;
    return shadow_.try_change_line(piece.line, [&](auto& line) __attribute__((always_inline)) {
      return !(piece.is_of_one_lane && will_overflow(line.accesses(), piece.access)) &&
             write_line(line, piece.access, judge_);
    });
  }

 private:
  // Whether threads that are far apart take turns at the line, an element each, as down the columns of a matrix. A long
  // list would only put off its expansion.
  [[nodiscard, gnu::always_inline]] bool will_overflow(LineAccesses accesses, const LineAccess& write) const {
    if (accesses.size() != Line::kShortList || !are_lanes_far_apart_) return false;
    const LineAccess& last = accesses.back();
    return last.epoch >= judge_.state.launch_epoch && last.epoch.site_id() == write.epoch.site_id() &&
           (last.bytes & write.bytes) == 0 && (last.epoch != write.epoch || last.use != write.use) &&
           __builtin_popcountg(last.bytes) == __builtin_popcountg(write.bytes);
  }

  Shadow& shadow_;
  WarpJudge judge_;
  bool are_lanes_far_apart_;
};

// These two return the lanes that need word cells. `Taker` is one of the above.
template <class Taker>
[[gnu::always_inline]] inline LaneMask take_any_pieces(const WarpAccess& access) {
  Taker taker(access);
  LaneMask for_cells = 0;
  for_each_line_piece(taker.spans_of(access), [&](const LinePiece& piece) __attribute__((always_inline)) {
    if (!taker.take(piece)) for_cells |= piece.lanes;
  });
  return for_cells;
}

// For lanes that each lie in one line, and are too far apart to share a piece.
template <class Taker, std::size_t kSize>
[[gnu::always_inline]] inline LaneMask take_lanes_apart(const WarpAccess& access) {
  Taker taker(access);
  const LaneSpans spans = taker.spans_of(access);
  // Not for writing: that would take an expanded line from the other workers, who only look at it.
  Shadow& shadow = *shadow_of(access.object);
  for (const unsigned lane_id : SetBits(access.active)) prefetch_for_read(&shadow.line_at(spans.address_of(lane_id)));
  LaneMask for_cells = 0;
  for (const unsigned lane_id : SetBits(access.active)) {
    const std::uintptr_t address = spans.address_of(lane_id);
    const LineAccess own = LineAccess::by_thread(bytes_between(address % kLineBytes, address % kLineBytes + kSize),
                                                 spans.epoch.plus_threads(lane_id), spans.role);
    if (!taker.take({address / kLineBytes * kLineBytes, own, 1U << lane_id, true})) for_cells |= 1U << lane_id;
  }
  return for_cells;
}

[[gnu::always_inline]] inline bool are_lanes_apart(const WarpAccess& access) {
  const AddressPattern& pattern = access.pattern;
  if (access.site.alignment < access.size) return false;
  if (pattern.stride != AddressPattern::kNoStride)
    return std::abs(pattern.stride) > static_cast<int>(kLongestStrideInLine);
  // The last lane's step is to whatever follows the deltas.
  const auto steps =
      emu::load_lanes<std::uint64_t>(pattern.deltas.data() + 1) - emu::load_lanes<std::uint64_t>(pattern.deltas.data());
  return (emu::lanes_where(steps <= kLongestStrideInLine) & access.active & access.active >> 1) == 0;
}

// A `kSize` of 0 stands for any.
template <class Taker, std::size_t kSize>
[[gnu::always_inline]] inline LaneMask take_through_lines(const WarpAccess& access) {
  if constexpr (kSize != 0) {
    constexpr unsigned kMostLanes = std::min<std::size_t>(emu::kWarpSize, kLineBytes / kSize);
    Taker taker(access);
    LaneMask for_cells = 0;
    const auto take = [&](const LinePiece& piece) __attribute__((always_inline)) {
      prefetch_for_read(reinterpret_cast<std::uintptr_t>(&shadow_of(access.object)->line_at(piece.line)) +
                        distance_ahead(access) / kLineBytes * sizeof(Line));
      if (!taker.take(piece)) for_cells |= piece.lanes;
    };
    if (try_aligned_line_pieces<kSize, kMostLanes>(taker.spans_of(access), take) ||
        (kSize == emu::kWordBytes && try_aligned_line_pieces<kSize, kMostLanes / 2>(taker.spans_of(access), take)))
      return for_cells;
    if (are_lanes_apart(access)) return emu::vector_code<take_lanes_apart<Taker, kSize>>(access);
  }
  return emu::vector_code<take_any_pieces<Taker>>(access);
}

inline void compact_whole_lines(const WarpAccess& write) {
  for_each_line_piece(LineWriter::spans_of(write), [&](const LinePiece& piece) {
    if (piece.access.bytes == kWholeLine) shadow_of(write.object)->compact_line(piece.line, piece.access);
  });
}

}  // namespace warpsan::detect
