// What a collection does to the table of segments. session/long_runs.cpp says why there are collections, and runs them.
// Nothing else may be using ticks meanwhile.
#pragma once

#include <cstdint>
#include <vector>

#include "detectors/happens_before/epoch.h"
#include "emu/core/memory/pages.h"

namespace warpsan::detect {

// A set of the ticks that exist when it is made: a bit for each, in pages that cost nothing until a bit is set.
class TickSet {
 public:
  TickSet();

  void insert(Tick tick);
  // The lowest member from `first` on. If there is none below `end`, then `end`.
  [[nodiscard]] Tick find(Tick first, Tick end) const;

 private:
  [[nodiscard]] std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(pages_.data()); }

  const Tick end_;
  emu::GrowingPages pages_;
};

std::size_t segment_count();

// Cuts the segments down to the ticks in `used`, which keep their numbers and their owners. It frees each activity that
// is left with no tick and has no pin. The others keep their first ticks too, which it adds to `used`.
void drop_unused_ticks(TickSet& used);

// Making one closes the gaps between the segments, keeping their order. Every stored tick must then be put through it.
class Renumbering {
 public:
  Renumbering();

  [[nodiscard]] Tick operator()(Tick old) const;

 private:
  struct Move {
    Tick first, end, to;
  };
  std::vector<Move> moves_;
};

}  // namespace warpsan::detect
