// Volatile and atomic accesses by device code, which may carry releases and acquires.
#pragma once

#include <cstdint>
#include <functional>

#include "detectors/happens_before/current_access.h"
#include "detectors/shadow/warp_access.h"
#include "emu/core/instructions/atomics.h"

namespace warpsan::detect {

// Records a valid access, and has the engine execute it at the same moment. Returns the old value.
std::uint64_t access_relaxed(CurrentAccess& current, const emu::Atomic& atomic);

void fence_lanes(BlockState& state, unsigned warp_index, LaneMask lanes, Order order, Scope scope);

// For a relaxed update at device scope of one word of global memory, that cannot fail. It returns false, having done
// nothing, unless the lanes have a JointRelease and plainly race with nothing. `execute` makes all their updates.
bool try_update_jointly(const WarpAccess& update, const std::function<void()>& execute);

}  // namespace warpsan::detect
