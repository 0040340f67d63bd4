// The strided reads that a block has made in its current tick, and whose words were all read-shared
// (shadow/transitions.h). Their reader sets already stand for every thread of the block, so its other threads can
// repeat those reads with no look at shadow memory. A write in between is not missed: it races with the reader set.
#pragma once

#include <array>
#include <cstddef>

#include "detectors/happens_before/epoch.h"
#include "emu/abi/object.h"

namespace warpsan::detect {

struct StridedRead {
  Epoch epoch;  // the tick and the site, with no thread
  const emu::Object* object = nullptr;
  std::uintptr_t first = 0;
  std::ptrdiff_t step = 0;
  std::size_t count = 0;
  bool operator==(const StridedRead&) const = default;
};

class StridedReadCache {
 public:
  [[nodiscard, gnu::always_inline]] bool has(const StridedRead& read) const { return reads_[index_of(read)] == read; }
  void add(const StridedRead& read) { reads_[index_of(read)] = read; }

 private:
  static constexpr unsigned kIndexBits = 8;

  [[gnu::always_inline]] static std::size_t index_of(const StridedRead& read) {
    return (read.first + read.epoch.bits()) / 4 * 0x9e3779b97f4a7c15 >> (64 - kIndexBits);
  }

  std::array<StridedRead, std::size_t{1} << kIndexBits> reads_{};
};

}  // namespace warpsan::detect
