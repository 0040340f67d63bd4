// Checks copies, fills, and stream-ordered allocations and frees.
#pragma once

#include "emu/core/device/operation.h"

namespace warpsan::detect {

// Returns false if the operation must be skipped.
bool check_transfer(const emu::Operation& operation);

}  // namespace warpsan::detect
