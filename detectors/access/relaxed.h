// Volatile and atomic accesses by device code, which may carry releases and acquires.
#pragma once

#include <cstdint>

#include "detectors/happens_before/current_access.h"
#include "emu/core/instructions/atomics.h"

namespace warpsan::detect {

// Records a valid access, and has the engine execute it at the same moment. Returns the old value.
std::uint64_t access_relaxed(CurrentAccess& current, const emu::Atomic& atomic);

}  // namespace warpsan::detect
