// Why a bulk copy, an asynchronous store or a matrix product races: which wait or fence is missing, and for which
// phase.
#pragma once

#include <optional>

#include "detectors/race/causes.h"

namespace warpsan::detect {

// For two accesses of one launch. None unless one of them is such an operation's.
std::optional<Explanation> explain_async_operation(const CurrentAccess& access, const RaceSide& current,
                                                   const RaceSide& previous);

}  // namespace warpsan::detect
