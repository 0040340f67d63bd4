// The sizes and the floating-point formats of the elements of tiles.
#pragma once

#include <warpsan/tile_types.h>

#include <cstdint>

namespace warpsan::emu {

constexpr unsigned bits_of(ElementType type) {
  using enum ElementType;
  switch (type) {
    case b1: return 1;
    case u8:
    case s8:
    case e4m3:
    case e5m2: return 8;
    case u16:
    case f16:
    case bf16: return 16;
    case u64:
    case s64:
    case f64: return 64;
    default: return 32;
  }
}

constexpr unsigned bytes_of(ElementType type) { return bits_of(type) / 8; }

constexpr bool is_floating(ElementType type) {
  using enum ElementType;
  return type == f16 || type == bf16 || type == tf32 || type == f32 || type == f64 || type == e4m3 || type == e5m2 ||
         type == f32_ftz || type == tf32_ftz;
}

// A tf32 value is a float whose last 13 bits do not count.
constexpr unsigned kBitsThatTf32Drops = 13;
constexpr std::uint32_t kTf32Mask = ~std::uint32_t{0} << kBitsThatTf32Drops;

}  // namespace warpsan::emu
