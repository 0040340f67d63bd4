// A rejected read gives zeros and a rejected write is lost, so that one run can show many faults. But a loop that is
// looking for some other value would then never end. So a block that has had very many accesses rejected stops its
// launch, as a GPU does at the first that leaves its mapped memory.
#pragma once

#include "emu/abi/lane.h"

namespace warpsan::detect {

// Call it after the access has been reported, with no lock held. It does not return if it stops the launch.
void count_rejected_access(emu::Lane& lane, const emu::Site& site);

}  // namespace warpsan::detect
