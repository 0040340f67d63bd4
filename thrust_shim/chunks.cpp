#include "thrust_shim/chunks.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "emu/core/device/device.h"
#include "emu/core/scheduler/execution.h"

namespace warpsan::thrust_shim {
namespace {

// Waking a worker takes about as long as a step over this many positions.
constexpr Index kShortestChunk = Index{1} << 16;

}  // namespace

Chunks::Chunks(Index length)
    : length_(length), count_(std::clamp<std::size_t>(length / kShortestChunk, 1, emu::settings().jobs)) {}

void Chunks::each(const std::function<void(Chunk)>& visit) const {
  if (count_ == 1) return visit({0, 0, length_});
  // An arena of its own, so that a program which uses oneTBB too has none of its tasks run in the middle of a call.
  static auto& arena = *new tbb::task_arena(static_cast<int>(emu::settings().jobs));
  const bool ran_pool = std::exchange(emu::runs_worker_pool, true);
  arena.execute([&] {
    tbb::parallel_for(std::size_t{0}, count_, [&](std::size_t number) {
      visit({number, length_ * number / count_, length_ * (number + 1) / count_});
    });
  });
  emu::runs_worker_pool = ran_pool;
}

}  // namespace warpsan::thrust_shim
