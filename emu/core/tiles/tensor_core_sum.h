// How a Hopper tensor core adds an accumulator and the K products of one instruction. PTX leaves this open; these steps
// give an H100's results to the bit.
//
//   1. Each product is exact, and is not normalised: its exponent is the sum of its factors'.
//   2. Every term, the accumulator too, is cut towards zero at 25 bits below the largest exponent. With 8-bit factors
//      it is cut at 13.
//   3. The terms are added exactly, so their order does not matter.
//   4. A float result is cut towards zero, to 13 fraction bits with 8-bit factors. A half is rounded to nearest even.
//      Overflow gives an infinity, a zero is always positive, and a NaN has all bits set but the sign.
#pragma once

#include <warpsan/tile_types.h>

#include <cstdint>
#include <span>

#include "emu/core/tiles/elements.h"

namespace warpsan::emu {

constexpr int kFloatFractionBits = 23, kFloatBias = 127;

// A subnormal value counts as having this exponent.
constexpr int min_exponent_of(ElementType type) {
  if (type == ElementType::e4m3) return -6;
  return type == ElementType::f16 || type == ElementType::e5m2 ? -14 : 1 - kFloatBias;
}

// However small the terms are, they are not cut finer than if one had this exponent.
constexpr int lowest_exponent_of_sum(MatrixProduct product) { return min_exponent_of(product.d) - 7; }

constexpr int fraction_bits_of_terms(MatrixProduct product) { return bits_of(product.a) == 8 ? 13 : 25; }
constexpr int fraction_bits_of_float_result(MatrixProduct product) {
  return bits_of(product.a) == 8 ? 13 : kFloatFractionBits;
}

// The bits of one element of D, for any values. It is slow: matrix_product.cpp has a vector form for the usual ones.
std::uint32_t tensor_core_sum(MatrixProduct product, std::span<const float> a, std::span<const float> b,
                              float accumulator);

}  // namespace warpsan::emu
