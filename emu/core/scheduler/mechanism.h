// Chooses how a launch runs its lanes.
#pragma once

#include <cstdint>

#include "emu/core/device/operation.h"

namespace warpsan::emu {

// See block.h and warp_scheduler.h.
enum class Scheduling : std::uint8_t { fiber_for_each_lane, work_item_loop, fiber_for_each_warp };

// Whether kernels run a warp at a time where they can. Observers that follow lanes need them one at a time. So does a
// seed, in order to permute them.
bool prefers_warps();

// Call it once for each launch.
Scheduling choose_scheduling(const Launch& launch);

}  // namespace warpsan::emu
