// Races in which a Thrust or CUB call takes part.
#pragma once

#include "detectors/race/causes.h"

namespace warpsan::detect {

// For two accesses of one call.
std::string message_for_call(const RaceSide& current, const RaceSide& previous);
Explanation explain_call(const RaceSide& current, const RaceSide& previous);

// For two calls that use the same memory in a role that has advice of its own. Null otherwise.
const char* hint_for_shared_role(const RaceSide& current, const RaceSide& previous);

}  // namespace warpsan::detect
