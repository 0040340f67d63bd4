// cp.async.bulk, its tensor and reducing forms, st.async and red.async.
//
// The bytes move at once, as the copy starts, and its mbarrier hears of them at once too. What the program may assume
// is another matter: to the detectors, both sides belong to the copy until a wait covers it.
#pragma once

#include <boost/container/static_vector.hpp>
#include <span>

#include "emu/core/scheduler/cluster.h"
#include "emu/core/tiles/tensor_map.h"

namespace warpsan::emu {

// One side of a copy is a *tile* in shared memory. The other is in global memory, unless the copy is within a cluster,
// and then the tile is the destination.
struct BulkCopy {
  // Where the tile is. A multicast has several.
  struct Target {
    std::byte* window;
    void* barrier;  // null if the copy ends with a bulk group
  };

  [[nodiscard]] bool writes_tile() const { return direction != BulkDirection::shared_to_global; }

  BulkDirection direction{};
  const Site *reading = nullptr, *writing = nullptr, *signalling = nullptr;  // st.async reads nothing
  // Each has its place on the other side, and its offset in a target's window.
  std::span<const BoxPiece> pieces;
  const void* base = nullptr;  // what the other side's addresses were derived from
  boost::container::static_vector<Target, kMaxBlocksPerCluster> targets;
  std::uint32_t bytes = 0;  // for each barrier
};

}  // namespace warpsan::emu
