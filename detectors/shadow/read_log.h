// The reads that the blocks of one worker have made of one object in one launch, and that shadow memory has not been
// told of; see deferred_reads.h.
#pragma once

#include "detectors/shadow/coverage.h"
#include "detectors/shadow/warp_access.h"
#include "emu/core/memory/page_allocator.h"
#include "emu/core/vectors/lane_vectors.h"
#include "emu/support/append_buffer.h"

namespace warpsan::detect {

class Shadow;

class ReadLog {
 public:
  // Where and when a read is made, or how far apart two are.
  struct Place {
    Epoch epoch;
    std::size_t offset = 0;
  };
  struct Step {
    Epoch::Step epoch{};
    std::size_t offset = 0;

    Step() = default;
    Step(Place from, Place to) : epoch(to.epoch - from.epoch), offset(to.offset - from.offset) {}
    explicit Step(Repetition repetition) : offset(repetition.step) {}
    bool operator==(const Step&) const = default;
    [[nodiscard]] Place back_from(Place place, std::uint32_t times) const {
      return {place.epoch + -std::int64_t{times} * epoch, place.offset - times * offset};
    }
  };

  // Reads by one site with one pattern, whose epochs and addresses each rise by a fixed step: those of a loop, or of a
  // block's warps. All that may be repeated with a second step, as by an outer loop or by a row of blocks.
  struct Run {
    const emu::AddressPattern* pattern = nullptr;
    LaneMask active = 0;
    std::uint32_t count = 0;
    Place last;
    Step step;
    std::uint32_t size = 0, repeats = 1;
    Step repeat_step;

    Run() = default;
    // For a read whose pattern is interned.
    [[gnu::always_inline]] Run(const WarpAccess& read, Repetition repetition)
        : pattern(&read.pattern),
          active(read.active),
          count(repetition.count),
          last{read.epoch(), read.first + repetition.reach()},
          step(repetition),
          size(read.size) {}

    // These two are for a run with no repeats.
    [[nodiscard, gnu::always_inline]] bool extend(const WarpAccess& read) {
      const Place next{read.epoch(), read.first};
      return pattern == &read.pattern && active == read.active && size == read.size && count != UINT32_MAX &&
             advance(step, count, next);
    }
    [[nodiscard]] bool extend(const WarpAccess& read, Repetition repetition) {
      if (step != Step(repetition) || count < 2 || count > UINT32_MAX - repetition.count || !extend(read)) return false;
      last.offset += repetition.reach();
      count += repetition.count - 1;
      return true;
    }
    // Takes a later run of the same site as its next repeat.
    [[nodiscard, gnu::always_inline]] bool absorb(const Run& next) {
      return pattern == next.pattern && active == next.active && size == next.size && count == next.count &&
             step == next.step && repeats != UINT32_MAX && advance(repeat_step, repeats, next.last);
    }

   private:
    [[gnu::always_inline]] bool advance(Step& usual, std::uint32_t& times, Place next) {
      if (times == 1) {
        usual = Step(last, next);
      } else if (usual != Step(last, next)) {
        return false;
      }
      last = next;
      ++times;
      return true;
    }
  };

  // Reads by one site and warp at one tick, whose pattern is not interned. Each lane reads consecutive elements, as in
  // a loop over a sparse row.
  struct Scattered {
    Epoch epoch;
    LaneMask active = 0;
    std::uint32_t size = 0;
    emu::PerLane<std::uint8_t> counts;
    emu::Row offsets;  // of each lane's first

    [[gnu::always_inline]] void begin(const WarpAccess& read) {
      epoch = read.epoch();
      active = read.active;
      size = read.size;
      counts.fill(1);
      emu::store_lanes(offsets, offsets_of(read));
    }
    [[nodiscard, gnu::always_inline]] bool extend(const WarpAccess& read) {
      if (epoch != read.epoch() || size != read.size || (read.active & ~active) != 0) return false;
      const emu::Words before = wide_counts();
      const LaneMask next =
          emu::lanes_where(offsets_of(read) == emu::load_lanes(offsets) + before * size && before != UINT8_MAX);
      if ((read.active & ~next) != 0) return false;
      emu::store_lanes(counts.data(), emu::convert_lanes<std::uint8_t>(
                                          emu::in_lanes<std::uint32_t>(read.active) ? before + 1 : before));
      return true;
    }
    [[nodiscard, gnu::always_inline]] emu::Words wide_counts() const {
      return emu::convert_lanes<std::uint32_t>(emu::load_lanes(counts));
    }

   private:
    [[gnu::always_inline]] static emu::Words offsets_of(const WarpAccess& read) {
      return emu::convert_lanes<std::uint32_t>(emu::load_lanes(read.pattern.deltas)) +
             static_cast<std::uint32_t>(read.first);
    }
  };

  // For an object of less than 4 GiB.
  ReadLog(const emu::Object& object, const OperationState& launch);

  // Whether the log is known to have a read of every byte around this one already.
  [[nodiscard, gnu::always_inline]] bool stands_for(const WarpAccess& read) const {
    return covered_.has_pages(read.begin, read.end);
  }

  // Call make_room() first if there is none.
  [[nodiscard]] bool has_room() const { return !runs_.is_full() && !scattered_.is_full(); }
  // It may move the runs, drop the reads that others stand for, or if that leaves too many, record them all.
  void make_room();

  // The caller fills these in.
  [[gnu::always_inline]] Run& add_run() { return runs_.append(); }
  [[gnu::always_inline]] Scattered& add_scattered() { return scattered_.append(); }

  [[nodiscard]] std::size_t bytes() const {
    return sizeof *this + runs_.size() * sizeof(Run) + scattered_.size() * sizeof(Scattered);
  }
  [[nodiscard]] bool happens_before(const VectorClock& clock) const { return clock.at(timeline_) >= sequence_; }

  // Puts the reads into shadow memory, and forgets them.
  void record();

 private:
  bool covers_more(const Run& run);
  bool covers_more(const Run& run, std::size_t last_offset);
  LaneMask lanes_that_cover_more(const Scattered& read);
  void drop_redundant_reads();
  void record(Epoch epoch, std::size_t first, const emu::AddressPattern& pattern, LaneMask active, std::size_t size);

  const emu::Object& object_;
  const std::uint64_t timeline_, sequence_;
  const Epoch watermark_;
  const Tick first_tick_;
  const bool releases_;

  AppendBuffer<Run, emu::PageAllocator<Run>> runs_;
  AppendBuffer<Scattered, emu::PageAllocator<Scattered>> scattered_;
  // The bytes that the first so many runs and scattered reads cover.
  Coverage covered_;
  std::size_t covering_runs_ = 0, covering_scattered_ = 0;
};

}  // namespace warpsan::detect
