// Why two accesses are unordered, and the smallest thing that would order them.
#pragma once

#include "detectors/findings/words.h"

namespace warpsan::detect {

struct RaceSide {
  Party party;
  AccessClass type;
  Place place;
};

Explanation explain_race(const Accessor& accessor, const RaceSide& now, const RaceSide& past);

}  // namespace warpsan::detect
