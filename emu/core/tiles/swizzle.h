// Swizzles, which spread the rows of a tile over the banks of shared memory.
//
// Shared memory is taken as *lines* of 128 bytes, each of eight *chunks* of 16. A swizzle XORs the low one, two or
// three bits of a chunk's number with those of its line's. So it depends on the address, not on where a tile begins.
#pragma once

#include <cstdint>

namespace warpsan::emu {

constexpr std::uint32_t kChunkBytes = 16;
constexpr std::uint32_t kSwizzleLineBytes = 128;

// In the order of CUtensorMapSwizzle.
enum class Swizzle : std::uint8_t { none, bytes_32, bytes_64, bytes_128 };

// The bytes within which chunks change places.
constexpr std::uint32_t span_of(Swizzle swizzle) { return kChunkBytes << static_cast<unsigned>(swizzle); }

// Where the byte lies that would be at `address` without the swizzle. The pattern begins at line `first_line`.
constexpr std::uint32_t swizzled(std::uint32_t address, Swizzle swizzle, std::uint32_t first_line = 0) {
  const std::uint32_t line = address / kSwizzleLineBytes - first_line;
  return address ^ (line * kChunkBytes & (span_of(swizzle) - 1));
}

}  // namespace warpsan::emu
