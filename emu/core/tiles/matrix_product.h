// One warp's quarter of a dense wgmma.mma_async: 16 rows of A and D, and all of B.
//
// A shared address is an offset from `window`, the start of the block's shared memory, which is aligned to 1024 bytes.
// The results are an H100's to the bit: see tensor_core_sum.h.
#pragma once

#include <warpsan/tile_types.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "emu/abi/warp.h"

namespace warpsan::emu {

constexpr unsigned kRegistersOfA = 4;

// The registers in which each lane holds its part of D.
constexpr unsigned accumulator_count(MatrixProduct product) {
  return product.columns_by_8 * (product.d == ElementType::f16 ? 2 : 4);
}

struct SharedRange {
  std::uint32_t address, bytes;
};

// These append the bytes that the warp reads through a descriptor, sorted and merged. What the vector held stays as it
// is. An A in registers has none.
void append_ranges_of_a(MatrixProduct product, std::uint64_t descriptor, unsigned warp_in_group,
                        std::vector<SharedRange>& ranges);
void append_ranges_of_b(MatrixProduct product, std::uint64_t descriptor, std::vector<SharedRange>& ranges);

// A Row is one register of all 32 lanes. `a_registers` has kRegistersOfA, and is used if A is in registers.
// `accumulators` has accumulator_count(), and is not read unless `accumulates`. The ranges above must be readable.
void multiply_tiles(MatrixProduct product, const std::byte* window, unsigned warp_in_group, std::uint64_t a_descriptor,
                    const Row* a_registers, std::uint64_t b_descriptor, bool accumulates, Row* accumulators);

}  // namespace warpsan::emu
