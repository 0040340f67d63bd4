// The reads that the blocks of one worker have made of one object in one launch, and that shadow memory has not been
// told of; see deferred_reads.h.
#pragma once

#include <deque>
#include <vector>

#include "detectors/shadow/warp_access.h"
#include "emu/core/instructions/lane_vectors.h"

namespace warpsan::detect {

class Shadow;

class ReadLog {
 public:
  // Reads by one site with one pattern, whose epochs and addresses each rise by a fixed step: those of a loop, or of a
  // block's warps.
  struct Run {
    const emu::AddressPattern* pattern = nullptr;
    LaneMask active = 0;
    std::uint32_t count = 0;
    Epoch last_epoch = 0, epoch_step = 0;
    std::size_t last_offset = 0, offset_step = 0;
    std::size_t size = 0;

    [[nodiscard, gnu::always_inline]] bool extend(const WarpAccess& read) {
      if (pattern != &read.pattern || active != read.active || count == UINT32_MAX) return false;
      const Epoch epoch = read.epoch();
      if (count == 1) {
        epoch_step = epoch - last_epoch;
        offset_step = read.first - last_offset;
      } else if (epoch != last_epoch + epoch_step || read.first != last_offset + offset_step) {
        return false;
      }
      last_epoch = epoch;
      last_offset = read.first;
      ++count;
      return true;
    }
  };

  // For an object of less than 4 GiB.
  ReadLog(const emu::Object& object, const OperationState& launch);

  // For a read whose pattern is interned. The run stays where it is until the log is shortened.
  Run& begin_run(const WarpAccess& read) {
    return runs_.emplace_back(Run{&read.pattern, read.active, 1, read.epoch(), 0, read.first, 0, read.size});
  }
  // For any other.
  [[gnu::always_inline]] void add_scattered(const WarpAccess& read) {
    Scattered& added = scattered_.emplace_back(read.epoch(), read.active, read.size);
    emu::store_lanes(added.offsets, emu::convert_lanes<std::uint32_t>(emu::load_lanes(read.pattern.deltas)) +
                                        static_cast<std::uint32_t>(read.first));
  }

  [[nodiscard]] std::size_t bytes() const { return runs_.size() * sizeof(Run) + scattered_.size() * sizeof(Scattered); }
  [[nodiscard]] bool wants_shortening() const { return bytes() > shorten_at_; }
  // Drops the reads that others in it stand for. If that leaves too many, it records them all.
  void shorten();

  [[nodiscard]] bool happens_before(const VectorClock& clock) const { return clock.at(timeline_) >= sequence_; }
  [[nodiscard]] bool is_on(std::uint64_t timeline) const { return timeline_ == timeline; }
  // Puts the reads into shadow memory, and forgets them.
  void record();

 private:
  struct Scattered {
    Scattered(Epoch epoch, LaneMask active, std::size_t size) : epoch(epoch), active(active), size(size) {}

    Epoch epoch;
    LaneMask active;
    std::uint32_t size;
    emu::Row offsets;
  };

  bool covers_more(const Run& run);
  LaneMask lanes_that_cover_more(const Scattered& read);
  bool cover(std::size_t offset, std::size_t size);
  void record(Epoch epoch, std::size_t first, const emu::AddressPattern& pattern, LaneMask active, std::size_t size);

  const emu::Object& object_;
  const std::uint64_t timeline_, sequence_;
  const Epoch watermark_;
  const Tick first_tick_;
  const bool releases_;

  std::deque<Run> runs_;
  std::vector<Scattered> scattered_;
  std::size_t shorten_at_;
  // A bit for each byte that the first so many runs and scattered reads cover.
  std::vector<std::uint64_t> covered_;
  std::size_t covering_runs_ = 0, covering_scattered_ = 0;
};

}  // namespace warpsan::detect
