// NaNs and infinities that a wgmma makes.
#pragma once

#include <span>

#include "emu/core/instructions/matrix_products.h"

namespace warpsan::nan {

// The quarter has been computed, and `before` holds its accumulators as they were. `lane` is one of its warp.
void check_product(const emu::Lane& lane, const emu::WarpProduct& quarter, std::span<const emu::Row> before);

}  // namespace warpsan::nan
