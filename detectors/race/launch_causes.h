// Why two launches race that a program may have taken to be ordered.
#pragma once

#include <optional>

#include "detectors/race/causes.h"

namespace warpsan::detect {

// None unless the way in which one of them was launched is the cause.
std::optional<Explanation> explain_launch_order(const CurrentAccess& access, const RaceSide& current,
                                                const RaceSide& previous);

}  // namespace warpsan::detect
