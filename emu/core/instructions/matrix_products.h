// wgmma.mma_async. As on a GPU, a product starts when all four warps of its warpgroup have reached it. It is then
// computed at once. To the detectors, the operands belong to it until a wait covers it.
#pragma once

#include <optional>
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

  const Site* site = nullptr;
  MatrixProduct form{};
  std::uint64_t a_descriptor = 0, b_descriptor = 0;
  bool accumulates = false;
  unsigned warp_in_group = 0;
  std::span<const SharedRange> a, b;  // what it reads of the block's shared memory
};

// The first warp of the lane's warpgroup that is not at a product, if there is one. It may be beyond the block's last.
std::optional<unsigned> warp_absent_from_product(const Lane& lane);

}  // namespace warpsan::emu
