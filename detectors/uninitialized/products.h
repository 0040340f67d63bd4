// Which results of a wgmma are undefined. Each depends only on its own row of A, its own column of B, and its own
// accumulator, so a tile may well have rows that nothing wrote and nothing uses.
#pragma once

#include "emu/core/events/lane_group.h"
#include "emu/core/instructions/matrix_products.h"

namespace warpsan::detect {

// Gives the accumulators their origins. `of_shared_operands` is 0 if all the bytes of those are defined.
void propagate_origins(emu::LaneGroup warp, const emu::WarpProduct& product, emu::Origin of_shared_operands);

}  // namespace warpsan::detect
