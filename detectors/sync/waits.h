// What a thread in a deadlock is waiting for.
#pragma once

#include "detectors/findings/words.h"

namespace warpsan::detect {

// Empty if no more is known than where the lane stands.
Explanation explain_wait(const emu::Lane& lane);

// The same for a lane whose last attempt to wait at a split barrier has failed, whatever it does now.
Explanation explain_failed_wait(const emu::Lane& lane);

}  // namespace warpsan::detect
