// Where a barrier would order two accesses by threads of one block.
#pragma once

#include "detectors/race/causes.h"

namespace warpsan::detect {

// "between lines 14 and 15".
std::string between(const RaceSide& current, const RaceSide& previous);
bool on_one_line(const RaceSide& one, const RaceSide& other);
// Whether the first stands above the second, in the function where their lines differ.
bool stands_above(const RaceSide& first, const RaceSide& second);
// Whether the site stands between their lines.
bool stands_between(const emu::Site* site, const RaceSide& one, const RaceSide& other);

// It never puts a block barrier where only some threads would reach it.
std::string barrier_hint(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous);

}  // namespace warpsan::detect
