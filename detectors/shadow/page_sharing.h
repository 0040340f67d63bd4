// Keeps the shadow of a very large copy or fill small.
//
// Such a transfer leaves the same list in every line, and a gigabyte of data has half a gigabyte of lines. So each
// chunk of equal lines becomes a copy-on-write mapping of one file in memory. No line changes, and no check can tell
// the difference. A page costs memory again when an access changes one of its lines.
#pragma once

#include <cstddef>

#include "detectors/shadow/line.h"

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

  // Shares the pages of the chunk whose first line this is, if its lines are all equal, and equal to those of any chunk
  // that this object has shared before. Nothing else may be accessing them.
  void share(Line* first);

 private:
  int file_ = -1;
  Line pattern_{};
};

}  // namespace warpsan::detect
