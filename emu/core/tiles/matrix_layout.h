// Where a wgmma's matrix descriptor puts an operand in shared memory.
//
// An operand is read a *strip* at a time: 8 rows of A or 8 columns of B, with all 32 bytes of K. A strip is two of
// PTX's core matrices, one for each half of K, and a core matrix is 8 chunks of 16 bytes. In a K-major operand a chunk
// is half of a row's or column's K. In an MN-major one, it has the strip's 8 elements for one k.
#pragma once

#include <cstdint>

#include "emu/core/tiles/swizzle.h"

namespace warpsan::emu {

constexpr unsigned kStripWidth = 8;
constexpr unsigned kChunksInCoreMatrix = 8;
constexpr unsigned kStripsOfWarp = 2;  // of A

class MatrixLayout {
 public:
  // Descriptors reach no further.
  static constexpr std::uint32_t kAddressLimit = 1 << 18;

  MatrixLayout(std::uint64_t descriptor, bool is_mn_major)
      : start_(bytes_at(descriptor, 0)),
        base_offset_(descriptor >> 49 & 7),
        // The descriptor counts the other way: 1 is the 128-byte swizzle, and 3 the 32-byte one.
        swizzle_(static_cast<Swizzle>(-(descriptor >> 62) & 3)) {
    const std::uint32_t leading_offset = bytes_at(descriptor, 16), stride_offset = bytes_at(descriptor, 32);
    if (swizzle_ == Swizzle::none) {
      half_step_ = leading_offset;
      group_step_ = stride_offset;
    } else if (is_mn_major) {
      half_step_ = stride_offset;
      group_step_ = leading_offset;
      group_shift_ = static_cast<unsigned>(swizzle_);
    } else {
      half_step_ = kChunkBytes;
      group_step_ = stride_offset;
    }
  }

  // The address of a core matrix's first chunk, before the swizzle.
  [[nodiscard]] std::uint32_t core_matrix(unsigned strip, unsigned half) const {
    const unsigned group = strip >> group_shift_, within_group = strip - (group << group_shift_);
    return start_ + group * group_step_ + within_group * kChunkBytes + half * half_step_;
  }

  [[nodiscard]] std::uint32_t chunk(std::uint32_t core_matrix, unsigned index) const {
    return swizzled((core_matrix + index * span_of(swizzle_)) % kAddressLimit, swizzle_, base_offset_);
  }

 private:
  // The three fields of 14 bits count chunks.
  static std::uint32_t bytes_at(std::uint64_t descriptor, unsigned position) {
    return static_cast<std::uint32_t>(descriptor >> position) * kChunkBytes % kAddressLimit;
  }

  std::uint32_t start_, base_offset_;
  Swizzle swizzle_;
  std::uint32_t half_step_;  // between the halves of K
  // The strips of an MN-major operand that lie side by side within the swizzle's span are a group. Otherwise each is.
  std::uint32_t group_step_;
  unsigned group_shift_ = 0;
};

}  // namespace warpsan::emu
