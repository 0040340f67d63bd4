// Reads a strip of a wgmma's operand (matrix_layout.h), and converts its elements to floats. This is vector code, which
// is inlined into the product.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "emu/core/tiles/matrix_layout.h"
#include "emu/core/tiles/tensor_core_sum.h"
#include "emu/core/vectors/lane_vectors.h"

namespace warpsan::emu {

template <class T, std::size_t kSize>
using TileVector = T __attribute__((ext_vector_type(kSize)));

// The 32 bytes of K are 8 words, and a word has up to 4 elements.
constexpr unsigned kWordsOfK = 8, kMaxK = 32;
constexpr unsigned kWordsInStrip = kWordsOfK * kStripWidth;

// Word 0 of each of a strip's 8 rows or columns, then word 1 of each, and so on. The even ones of the 8 come before the
// odd ones, since a register of D holds either even or odd columns.
using StripWords = TileVector<std::uint32_t, kWordsInStrip>;
constexpr unsigned place_in_strip(unsigned index) { return index % 2 * (kStripWidth / 2) + index / 2; }
constexpr unsigned index_in_strip(unsigned place) { return place % (kStripWidth / 2) * 2 + place / (kStripWidth / 2); }

template <auto kSource, class Vector, std::size_t... kIndex>
[[gnu::always_inline]] inline auto rearranged(const Vector& from, std::index_sequence<kIndex...> /*indices*/) {
  return __builtin_shufflevector(from, from, kSource(kIndex)...);
}

// Element i of the result is element kSource(i) of `from`.
template <std::size_t kSize, auto kSource, class Vector>
[[gnu::always_inline]] inline auto rearranged(const Vector& from) {
  return rearranged<kSource>(from, std::make_index_sequence<kSize>());
}

[[gnu::always_inline]] inline StripWords strip_in_shared_memory(const std::byte* window, const MatrixLayout& layout,
                                                                unsigned strip, bool is_mn_major) {
  constexpr unsigned kWordsInChunk = kChunkBytes / kWordBytes;
  std::array<TileVector<std::uint32_t, kWordsInChunk>, 2 * kChunksInCoreMatrix> chunks;
  for (unsigned half = 0; half < 2; ++half) {
    const std::uint32_t core_matrix = layout.core_matrix(strip, half);
#pragma unroll
    for (unsigned index = 0; index < kChunksInCoreMatrix; ++index)
      std::memcpy(&chunks[half * kChunksInCoreMatrix + index], window + layout.chunk(core_matrix, index), kChunkBytes);
  }
  if (is_mn_major) {
    const auto elements = __builtin_bit_cast(TileVector<std::uint16_t, 2 * kWordsInStrip>, chunks);
    constexpr auto kSource = [](unsigned i) {
      const unsigned k = i / 2 / kStripWidth * 2 + i % 2;
      return k * kStripWidth + index_in_strip(i / 2 % kStripWidth);
    };
    return __builtin_bit_cast(StripWords, rearranged<2 * kWordsInStrip, kSource>(elements));
  }
  constexpr auto kSource = [](unsigned i) {
    const unsigned word = i / kStripWidth;
    const unsigned chunk = word / kWordsInChunk * kChunksInCoreMatrix + index_in_strip(i % kStripWidth);
    return chunk * kWordsInChunk + word % kWordsInChunk;
  };
  return rearranged<kWordsInStrip, kSource>(__builtin_bit_cast(StripWords, chunks));
}

// Register `strip` has the first half of K, and register `strip + 2` the second. Four lanes in turn hold each row.
[[gnu::always_inline]] inline StripWords strip_in_registers(const Row* registers, unsigned strip) {
  const std::array<Row, 2> halves = {registers[strip], registers[strip + kStripsOfWarp]};
  constexpr auto kSource = [](unsigned i) {
    const unsigned word = i / kStripWidth;
    return word / 4 * kWarpSize + index_in_strip(i % kStripWidth) * 4 + word % 4;
  };
  return rearranged<kWordsInStrip, kSource>(__builtin_bit_cast(StripWords, halves));
}

// From the low 16 bits of each word.
template <std::size_t kSize>
[[gnu::always_inline]] inline TileVector<float, kSize> floats_of_halves(const TileVector<std::uint32_t, kSize>& words) {
  const auto bits = __builtin_convertvector(words, TileVector<std::uint16_t, kSize>);
  return __builtin_convertvector(__builtin_bit_cast(TileVector<_Float16, kSize>, bits), TileVector<float, kSize>);
}

// Element number `part` of each word.
[[gnu::always_inline]] inline TileVector<float, kWordsInStrip> floats_of_part(const StripWords& words, ElementType type,
                                                                              unsigned part) {
  using Floats = TileVector<float, kWordsInStrip>;
  using Integers = TileVector<std::int32_t, kWordsInStrip>;
  const StripWords low = words >> (part * bits_of(type));
  switch (type) {
    case ElementType::u8: return __builtin_convertvector(__builtin_bit_cast(Integers, low & 0xff), Floats);
    case ElementType::s8: return __builtin_convertvector(__builtin_bit_cast(Integers, low << 24) >> 24, Floats);
    case ElementType::f16: return floats_of_halves<kWordsInStrip>(low);
    case ElementType::e5m2: return floats_of_halves<kWordsInStrip>(low << 8);
    case ElementType::e4m3: {
      // As a half, whose exponent's bias is 8 more. Only the largest magnitude is a NaN, and none is infinite.
      const StripWords magnitude = low & 0x7f;
      const StripWords half = magnitude == 0x7f ? StripWords(0x7fff) : (low & 0x80) << 8 | magnitude << 7;
      return floats_of_halves<kWordsInStrip>(half) * 0x1p8F;
    }
    case ElementType::bf16: return __builtin_bit_cast(Floats, low << 16);
    default: return __builtin_bit_cast(Floats, low & kTf32Mask);
  }
}

// These stand for the exponents of a zero, and of an infinity or a NaN. The sum of two exponents still shows them.
constexpr std::int16_t kExponentOfZero = -1000, kExponentOfNonFinite = 4000;

template <std::size_t kSize>
[[gnu::always_inline]] inline TileVector<std::int16_t, kSize> exponents_of(const TileVector<float, kSize>& values,
                                                                           ElementType type) {
  using Integers = TileVector<std::int32_t, kSize>;
  const Integers magnitude = __builtin_bit_cast(Integers, values) & 0x7fffffff;
  const Integers stored = (magnitude >> kFloatFractionBits) - kFloatBias;
  Integers exponent = __builtin_elementwise_max(stored, Integers(min_exponent_of(type)));
  exponent = stored > kFloatBias ? Integers(kExponentOfNonFinite) : exponent;
  exponent = magnitude == 0 ? Integers(kExponentOfZero) : exponent;
  return __builtin_convertvector(exponent, TileVector<std::int16_t, kSize>);
}

// A strip's elements, by k and then by place. The order of k is not the matrix's, but it is the same for A and B.
struct alignas(64) Strip {
  std::array<std::array<float, kStripWidth>, kMaxK> values;
  std::array<std::array<std::int16_t, kStripWidth>, kMaxK> exponents;

  [[gnu::always_inline]] Strip(const StripWords& words, ElementType type, unsigned depth) {
    for (unsigned k = 0; k < depth; k += kWordsOfK) {
      const auto floats = floats_of_part(words, type, k / kWordsOfK);
      store_lanes(&values[k], floats);
      store_lanes(&exponents[k], exponents_of<kWordsInStrip>(floats, type));
    }
  }
};

}  // namespace warpsan::emu
