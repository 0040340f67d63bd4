// Why threads in two blocks of one cluster race.
#pragma once

#include <optional>

#include "detectors/race/causes.h"

namespace warpsan::detect {

// None unless they are in two such blocks.
std::optional<Explanation> explain_within_cluster(const CurrentAccess& access, const RaceSide& current,
                                                  const RaceSide& previous);

}  // namespace warpsan::detect
