// D is computed in the layout of its registers, so it is never transposed. A strip of A and one of B give 8 by 8
// elements, which are two vectors: lane l has row l / 4, and column l % 4 * 2 in the first or the next in the second.
#include "emu/core/tiles/matrix_product.h"

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "emu/core/tiles/matrix_layout.h"
#include "emu/core/tiles/matrix_strips.h"
#include "emu/core/tiles/tensor_core_sum.h"
#include "emu/core/vectors/lane_vectors.h"
#include "emu/support/assertion.h"

namespace warpsan::emu {
namespace {

using LaneFloats = LaneVector<float>;
using LaneIntegers = LaneVector<std::int32_t>;
using LaneExponents = LaneVector<std::int16_t>;

constexpr unsigned kLanesInRow = 4;

struct ProductOperands {
  MatrixProduct product;
  const std::byte* window;
  unsigned warp_in_group;
  MatrixLayout a_layout, b_layout;
  const Row* a_registers;
  bool accumulates;
  Row* accumulators;

  [[gnu::always_inline]] [[nodiscard]] StripWords strip_of_a(unsigned strip) const {
    if (product.a_in_registers) return strip_in_registers(a_registers, strip);
    return strip_in_shared_memory(window, a_layout, warp_in_group * kStripsOfWarp + strip, product.transposes_a);
  }
  [[gnu::always_inline]] [[nodiscard]] StripWords strip_of_b(unsigned strip) const {
    return strip_in_shared_memory(window, b_layout, strip, product.transposes_b);
  }
  [[gnu::always_inline]] [[nodiscard]] Words read_accumulator(unsigned index) const {
    return accumulates ? load_lanes(accumulators[index]) : Words(0);
  }
};

// Gives each lane its row's element, from the 8 of a strip of A.
template <class T>
[[gnu::always_inline]] inline LaneVector<T> by_row(const void* places) {
  TileVector<T, kStripWidth> all;
  std::memcpy(&all, places, sizeof all);
  return rearranged<kWarpSize, [](unsigned lane) { return place_in_strip(lane / kLanesInRow); }>(all);
}

// Gives each lane its column's element, from the 4 even or odd ones of a strip of B.
template <class T>
[[gnu::always_inline]] inline LaneVector<T> by_column(const T* places) {
  TileVector<T, kLanesInRow> some;
  std::memcpy(&some, places, sizeof some);
  return rearranged<kWarpSize, [](unsigned lane) { return lane % kLanesInRow; }>(some);
}

// A strip of A, with a vector for each k. It is made once, and meets every strip of B.
struct SpreadStrip {
  std::array<LaneFloats, kMaxK> values;
  std::array<LaneExponents, kMaxK> exponents;
};

// The factors of one vector of D.
struct LaneFactors {
  const SpreadStrip& a;
  const Strip& b;
  unsigned first_place;  // of the columns
  unsigned depth;        // K

  [[gnu::always_inline]] [[nodiscard]] LaneFloats product(unsigned k) const {
    return a.values[k] * by_column(&b.values[k][first_place]);
  }
  [[gnu::always_inline]] [[nodiscard]] LaneExponents exponent(unsigned k) const {
    return a.exponents[k] + by_column(&b.exponents[k][first_place]);
  }
};

[[gnu::always_inline]] inline Words add_integers(MatrixProduct product, const LaneFactors& factors, const Words& old) {
  // The sum of 32 products of bytes is below 2^24, so floats hold it exactly.
  std::array<LaneFloats, 2> partial_sums{};
  for (unsigned k = 0; k < kMaxK; k += 2) {
    partial_sums[0] += factors.product(k);
    partial_sums[1] += factors.product(k + 1);
  }
  const auto sum = __builtin_convertvector(partial_sums[0] + partial_sums[1], LaneIntegers);
  if (!product.saturates) return old + __builtin_bit_cast(Words, sum);
  return __builtin_bit_cast(Words, __builtin_elementwise_add_sat(__builtin_bit_cast(LaneIntegers, old), sum));
}

// While the largest exponent is within this limit, no float in add_floats() overflows or loses a bit that counts.
constexpr std::int16_t kUsualExponents = 100;

[[gnu::noinline]] void correct_unusual_lanes(MatrixProduct product, const LaneFactors& factors,
                                             const PerLane<std::int16_t>& largest, const PerLane<float>& old,
                                             Row& result) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (std::abs(largest[lane]) <= kUsualExponents) continue;
    std::array<float, kMaxK> a{}, b{};
    for (unsigned k = 0; k < factors.depth; ++k) {
      a[k] = factors.a.values[k][lane];
      b[k] = factors.b.values[k][factors.first_place + lane % kLanesInRow];
    }
    result[lane] = tensor_core_sum(product, {a.data(), factors.depth}, {b.data(), factors.depth}, old[lane]);
  }
}

[[gnu::always_inline]] inline LaneFloats power_of_two(const LaneIntegers& exponent) {
  return __builtin_bit_cast(LaneFloats, (exponent + kFloatBias) << kFloatFractionBits);
}

// The bits of D for the sum (products + old) * unit, which may need 33 bits.
[[gnu::always_inline]] inline Words rounded_sum(MatrixProduct product, const Words& products, const Words& old,
                                                const LaneFloats& unit) {
  const Words wrapped = products + old;
  const Words sign = ((products & old) | ((products | old) & wrapped)) & 0x80000000;
  const Words magnitude = sign != 0 ? -wrapped : wrapped;
  if (product.d == ElementType::f16) {
    // Rounding to odd first lets a float hold the sum, and does not change which half is nearest.
    const Words shortened = magnitude >> 24 != 0 ? (magnitude | ((magnitude & 0xff) + 0xff)) & ~0xffU : magnitude;
    const auto halves =
        __builtin_convertvector(__builtin_convertvector(shortened, LaneFloats) * unit, LaneVector<_Float16>);
    const auto bits = __builtin_convertvector(__builtin_bit_cast(LaneVector<std::uint16_t>, halves), Words);
    return bits == 0 ? bits : bits | sign >> 16;
  }
  // With the first bit after the leading 24 cleared, the conversion rounds down.
  const LaneFloats cut = __builtin_convertvector(magnitude & ~(magnitude >> 24), LaneFloats) * unit;
  const std::uint32_t kept = ~std::uint32_t{0} << (kFloatFractionBits - fraction_bits_of_float_result(product));
  return (__builtin_bit_cast(Words, cut) & kept) | sign;
}

// tensor_core_sum() for all lanes. It scales the terms so that converting them to integers cuts them.
[[gnu::always_inline]] inline Words add_floats(MatrixProduct product, const LaneFactors& factors,
                                               const LaneFloats& old) {
  LaneExponents largest = exponents_of<kWarpSize>(old, product.d);
  for (unsigned first = 0; first < factors.depth; first += kWordsOfK) {
#pragma unroll
    for (unsigned k = 0; k < kWordsOfK; ++k) largest = __builtin_elementwise_max(largest, factors.exponent(first + k));
  }
  // Where all terms are zero any scale will do.
  constexpr std::int16_t kOnlyZeros = kExponentOfZero / 2;
  largest = largest < kOnlyZeros ? LaneExponents(0) : largest;
  largest =
      __builtin_elementwise_max(largest, LaneExponents(static_cast<std::int16_t>(lowest_exponent_of_sum(product))));

  const LaneIntegers last_place = __builtin_convertvector(largest, LaneIntegers) - fraction_bits_of_terms(product);
  const LaneFloats scale = power_of_two(-last_place);
  // A scaled product is below 2^27, so 16 of them fit.
  LaneIntegers sum = 0;
  for (unsigned first = 0; first < factors.depth; first += kWordsOfK) {
#pragma unroll
    for (unsigned k = 0; k < kWordsOfK; ++k)
      sum += __builtin_convertvector(factors.product(first + k) * scale, LaneIntegers);
  }
  const auto cut_old = __builtin_convertvector(old * scale, LaneIntegers);
  const Words usual = rounded_sum(product, __builtin_bit_cast(Words, sum), __builtin_bit_cast(Words, cut_old),
                                  power_of_two(last_place));
  if (__builtin_reduce_max(__builtin_elementwise_abs(largest)) <= kUsualExponents) [[likely]]
    return usual;

  auto result = __builtin_bit_cast(Row, usual);
  correct_unusual_lanes(product, factors, __builtin_bit_cast(PerLane<std::int16_t>, largest),
                        __builtin_bit_cast(PerLane<float>, old), result);
  return load_lanes(result);
}

// The 8 by 8 elements of D that are number `block`. Halves have one register, with the even columns in its low bits.
[[gnu::always_inline]] inline void multiply_strips(const ProductOperands& operands, const SpreadStrip& a,
                                                   const Strip& b, unsigned depth, unsigned block) {
  const MatrixProduct product = operands.product;
  const bool has_halves = product.d == ElementType::f16;
  Words halves = 0;
#pragma nounroll
  for (unsigned parity = 0; parity < 2; ++parity) {
    const LaneFactors factors{a, b, place_in_strip(parity), depth};
    const unsigned index = has_halves ? block : 2 * block + parity;
    const Words old = operands.read_accumulator(index);
    if (product.d == ElementType::s32) {
      store_lanes(operands.accumulators[index], add_integers(product, factors, old));
      continue;
    }
    const Words sums = add_floats(
        product, factors,
        has_halves ? floats_of_halves<kWarpSize>(old >> (16 * parity)) : __builtin_bit_cast(LaneFloats, old));
    if (has_halves) {
      halves |= sums << (16 * parity);
    } else {
      store_lanes(operands.accumulators[index], sums);
    }
  }
  if (has_halves) store_lanes(operands.accumulators[block], halves);
}

[[gnu::always_inline]] inline void multiply_numbers(const ProductOperands& operands) {
  const MatrixProduct product = operands.product;
  const unsigned depth = kMaxK / bytes_of(product.a);
  const float sign = product.negates_a != product.negates_b ? -1 : 1;
  std::array<SpreadStrip, kStripsOfWarp> a;
#pragma nounroll
  for (unsigned strip = 0; strip < kStripsOfWarp; ++strip) {
    const Strip elements(operands.strip_of_a(strip), product.a, depth);
    for (unsigned k = 0; k < depth; ++k) {
      a[strip].values[k] = by_row<float>(&elements.values[k]) * sign;
      a[strip].exponents[k] = by_row<std::int16_t>(&elements.exponents[k]);
    }
  }
  for (unsigned columns = 0; columns < product.columns_by_8; ++columns) {
    const Strip b(operands.strip_of_b(columns), product.b, depth);
#pragma nounroll
    for (unsigned rows = 0; rows < kStripsOfWarp; ++rows)
      multiply_strips(operands, a[rows], b, depth, columns * kStripsOfWarp + rows);
  }
}

// The .and.popc form, which counts the bits that a row and a column both have.
void multiply_bits(const ProductOperands& operands) {
  using WordsByPlace = std::array<std::array<std::uint32_t, kStripWidth>, kWordsOfK>;
  for (unsigned block = 0; block < operands.product.columns_by_8 * kStripsOfWarp; ++block) {
    const auto a = __builtin_bit_cast(WordsByPlace, operands.strip_of_a(block % kStripsOfWarp));
    const auto b = __builtin_bit_cast(WordsByPlace, operands.strip_of_b(block / kStripsOfWarp));
    for (unsigned parity = 0; parity < 2; ++parity) {
      Words sums = operands.read_accumulator(2 * block + parity);
      for (unsigned word = 0; word < kWordsOfK; ++word) {
        const Words both = by_row<std::uint32_t>(&a[word]) & by_column(&b[word][place_in_strip(parity)]);
        for (unsigned lane = 0; lane < kWarpSize; ++lane) sums[lane] += std::popcount(both[lane]);
      }
      store_lanes(operands.accumulators[2 * block + parity], sums);
    }
  }
}

}  // namespace

void multiply_tiles(MatrixProduct product, const std::byte* window, unsigned warp_in_group, std::uint64_t a_descriptor,
                    const Row* a_registers, std::uint64_t b_descriptor, bool accumulates, Row* accumulators) {
  WARPSAN_CHECK(bits_of(product.a) == bits_of(product.b));
  WARPSAN_CHECK(bits_of(product.a) == 16 || !(product.transposes_a || product.transposes_b));
  const ProductOperands operands{.product = product,
                                 .window = window,
                                 .warp_in_group = warp_in_group,
                                 .a_layout = {a_descriptor, product.transposes_a},
                                 .b_layout = {b_descriptor, product.transposes_b},
                                 .a_registers = a_registers,
                                 .accumulates = accumulates,
                                 .accumulators = accumulators};
  if (product.a == ElementType::b1) {
    multiply_bits(operands);
  } else {
    vector_code<multiply_numbers>(operands);
  }
}

}  // namespace warpsan::emu
