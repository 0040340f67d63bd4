// The walk over all the ticks that shadow memory holds, for a collection (session/long_runs.cpp).
//
// Shared memory is left out, since each block starts with a clear shadow.
#pragma once

#include <cstddef>
#include <functional>

#include "detectors/happens_before/epoch.h"

namespace warpsan::detect {

// Replaces the tick of each epoch in the shadows of all live objects by change(tick), and forgets the activities that
// they name without a pin. `change` is called at least once for each tick from kFirstTick on that they hold, and must
// give one answer for it. Nothing else may be using shadow memory.
//
// Returns a measure of the work done, in cells.
std::size_t change_stored_ticks(const std::function<Tick(Tick)>& change);

}  // namespace warpsan::detect
