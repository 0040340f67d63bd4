// The shared memory that a wgmma reads.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "emu/core/tiles/matrix_layout.h"
#include "emu/core/tiles/matrix_product.h"

namespace warpsan::emu {
namespace {

// Marks the strips' chunks in a bitmap, which sorts them, and then reads off its runs.
void append_ranges_of_strips(const MatrixLayout& layout, unsigned first_strip, unsigned strips,
                             std::vector<SharedRange>& ranges) {
  constexpr std::uint32_t kBytesOfWord = 64 * kChunkBytes;  // the shared memory that 64 bits stand for
  // It is written a byte at a time, so that the chunks of neighbouring lines do not wait for each other.
  std::array<std::uint8_t, MatrixLayout::kAddressLimit / kSwizzleLineBytes> bitmap{};
  std::uint32_t lowest = MatrixLayout::kAddressLimit, highest = 0;
  for (unsigned half = 0; half < 2 * strips; ++half) {
    const std::uint32_t core_matrix = layout.core_matrix(first_strip + half / 2, half % 2);
#pragma unroll
    for (unsigned index = 0; index < kChunksInCoreMatrix; ++index) {
      const std::uint32_t address = layout.chunk(core_matrix, index);
      bitmap[address / kSwizzleLineBytes] |= 1U << address % kSwizzleLineBytes / kChunkBytes;
      lowest = std::min(lowest, address);
      highest = std::max(highest, address);
    }
  }

  const std::size_t first_range = ranges.size();
  for (std::uint32_t word = lowest / kBytesOfWord; word <= highest / kBytesOfWord; ++word) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bitmap[word * sizeof bits], sizeof bits);
    // The addition carries through the lowest run of ones, so the mask clears that run.
    for (; bits != 0; bits &= bits + (bits & -bits)) {
      const unsigned first = std::countr_zero(bits);
      const std::uint32_t address = word * kBytesOfWord + first * kChunkBytes;
      const std::uint32_t bytes = std::countr_one(bits >> first) * kChunkBytes;
      if (ranges.size() > first_range && ranges.back().address + ranges.back().bytes == address) {
        ranges.back().bytes += bytes;
      } else {
        ranges.push_back({address, bytes});
      }
    }
  }
}

}  // namespace

void append_ranges_of_a(MatrixProduct product, std::uint64_t descriptor, unsigned warp_in_group,
                        std::vector<SharedRange>& ranges) {
  if (product.a_in_registers) return;
  append_ranges_of_strips({descriptor, product.transposes_a}, warp_in_group * kStripsOfWarp, kStripsOfWarp, ranges);
}

void append_ranges_of_b(MatrixProduct product, std::uint64_t descriptor, std::vector<SharedRange>& ranges) {
  append_ranges_of_strips({descriptor, product.transposes_b}, 0, product.columns_by_8, ranges);
}

}  // namespace warpsan::emu
