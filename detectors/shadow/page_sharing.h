// Keeps the shadow of a very large copy or fill small.
//
// Such a transfer leaves the same cell in every word, and a gigabyte of data has four of cells. So each chunk of equal
// cells becomes a copy-on-write mapping of one file in memory. No cell changes, and no check can tell the difference.
// A page costs memory again when an access changes one of its cells.
#pragma once

#include <cstddef>

#include "detectors/shadow/cell.h"

namespace warpsan::detect {

class PageSharing {
 public:
  // In bytes of the program's memory. Each chunk is a mapping, of which a process may have some 65,000.
  static constexpr std::size_t kChunkBytes = std::size_t{4} << 20;
  // A shared page is slower to change than a huge one, so shorter transfers keep their own.
  static constexpr std::size_t kShortestTransfer = std::size_t{256} << 20;

  PageSharing() = default;
  ~PageSharing();
  PageSharing(const PageSharing&) = delete;
  PageSharing& operator=(const PageSharing&) = delete;

  // Shares the pages of the chunk whose first cell this is, if its cells are all equal, and equal to those of any chunk
  // that this object has shared before. Nothing else may be accessing them.
  void share(Cell* first);

 private:
  int file_ = -1;
  Cell pattern_{};
};

}  // namespace warpsan::detect
