// wgmma.mma_async. Each warp computes its rows of the product at once, as it starts it. To the detectors, the operands
// belong to the product until a wait covers it.
#pragma once

#include <span>

#include "emu/core/tiles/matrix_product.h"

namespace warpsan::emu {

// One warp's quarter of a product.
struct WarpProduct {
  // With its registers, and its other operands in `window`.
  void compute(const std::byte* window, MatrixRegisters& registers) const {
    multiply_tiles(form, window, warp_in_group, a_descriptor, registers.values.data(), b_descriptor, accumulates,
                   &registers.values[kFirstAccumulator]);
  }

  const Site* site;
  MatrixProduct form;
  std::uint64_t a_descriptor, b_descriptor;
  bool accumulates;
  unsigned warp_in_group;
  std::span<const SharedRange> a, b;  // what it reads of the block's shared memory
};

}  // namespace warpsan::emu
