// What a thread in a deadlock is waiting for.
#pragma once

#include "detectors/findings/words.h"

namespace warpsan::detect {

// Empty if no more is known than where the lane stands.
Explanation explain_wait(const emu::Lane& lane);

}  // namespace warpsan::detect
