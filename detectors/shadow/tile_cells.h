// The shadow of shared memory that only bulk copies and matrix products have used lately.
//
// They access whole tiles, in *granules* of 16 bytes, and all the granules of a tile have much the same history. So a
// granule has one small record, and its accesses are judged once for each epoch that they meet. As every fast record,
// it only proves that an access races with nothing. Whenever it cannot, or a thread accesses the granule, it is *handed
// over* to its four word cells. It is taken back after the next asynchronous access that leaves those alike.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "detectors/happens_before/current_access.h"

namespace warpsan::detect {

class Shadow;

// Remembers which epochs happen before one asynchronous access.
class TileJudge {
 public:
  explicit TileJudge(const CurrentAccess& access) : access(access) {}

  [[nodiscard, gnu::always_inline]] bool is_before(Epoch earlier) {
    Epoch& known = known_[earlier.bits() * 0x9e3779b97f4a7c15 >> (64 - kKnownBits)];
    if (known == earlier || !earlier) return true;
    if (!access.happens_after(earlier)) return false;
    known = earlier;
    return true;
  }

  const CurrentAccess& access;

 private:
  static constexpr unsigned kKnownBits = 6;
  std::array<Epoch, 1U << kKnownBits> known_{};
};

class TileCells {
 public:
  static constexpr std::size_t kGranuleBytes = 16;

  // For a block's whole window.
  TileCells(Shadow& shadow, std::uintptr_t window, std::size_t bytes);
  // Nothing has accessed any granule.
  void clear() { std::ranges::fill(granules_, Granule{}); }

  // These take the address of a granule, and return false if the access needs word cells.
  [[gnu::always_inline]] bool try_read(std::uintptr_t address, TileJudge& judge) {
    Granule& granule = granule_at(address);
    if (!granule.write || granule.write == kInWordCells || !judge.is_before(granule.write)) return false;
    for (Epoch& reader : granule.readers) {
      if (reader && !judge.access.is_in_queue_behind(reader)) continue;
      reader = judge.access.epoch;
      return true;
    }
    return false;
  }
  [[gnu::always_inline]] bool try_write(std::uintptr_t address, TileJudge& judge) {
    Granule& granule = granule_at(address);
    if (granule.write == kInWordCells || !judge.is_before(granule.write)) return false;
    for (const Epoch reader : granule.readers) {
      if (!judge.is_before(reader)) return false;
    }
    granule = {judge.access.epoch};
    return true;
  }

  void hand_over(std::uintptr_t begin, std::uintptr_t end) {
    for (std::uintptr_t address = begin / kGranuleBytes * kGranuleBytes; address < end; address += kGranuleBytes) {
      if (granule_at(address).write != kInWordCells) hand_over(address);
    }
  }
  void try_take_back(std::uintptr_t address);

 private:
  struct Granule {
    Epoch write;                     // plain, and defined; none if there has been no access
    std::array<Epoch, 3> readers{};  // one for each warpgroup that a block mostly has for products
  };
  static constexpr Epoch kInWordCells = kEndOfTime;

  Granule& granule_at(std::uintptr_t address) { return granules_[(address - window_) / kGranuleBytes]; }
  void hand_over(std::uintptr_t address);

  Shadow& shadow_;
  std::uintptr_t window_;
  std::vector<Granule> granules_;
};

}  // namespace warpsan::detect
