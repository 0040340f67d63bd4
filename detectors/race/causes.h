// Why two accesses are unordered, and the smallest thing that would order them.
#pragma once

#include "detectors/findings/words.h"

namespace warpsan::detect {

struct RaceSide {
  EpochOwner owner;
  AccessClass type;
  Place place;
  Epoch epoch;
};

Explanation explain_race(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous);

}  // namespace warpsan::detect
