// The runs of reads that a block has lately found to lie wholly in crowds (see shadow/cell.h). Until its next tick, its
// other threads can make the same reads without a look at the shadow. A write among them races with the crowd.
#pragma once

#include <array>
#include <cstddef>

#include "detectors/happens_before/epoch.h"

namespace warpsan::detect {

struct ReadRun {
  Stamp stamp = 0;  // the tick and the site, with no thread
  const emu::Object* object = nullptr;
  std::uintptr_t first = 0;
  std::ptrdiff_t step = 0;
  std::size_t count = 0;
  bool operator==(const ReadRun&) const = default;
};

class KnownRuns {
 public:
  [[nodiscard, gnu::always_inline]] bool has(const ReadRun& run) const { return runs_[place_of(run)] == run; }
  void add(const ReadRun& run) { runs_[place_of(run)] = run; }

 private:
  static constexpr unsigned kPlaceBits = 8;

  [[gnu::always_inline]] static std::size_t place_of(const ReadRun& run) {
    return (run.first + run.stamp) / 4 * 0x9e3779b97f4a7c15 >> (64 - kPlaceBits);
  }

  std::array<ReadRun, std::size_t{1} << kPlaceBits> runs_{};
};

}  // namespace warpsan::detect
