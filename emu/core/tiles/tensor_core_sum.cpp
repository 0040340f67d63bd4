#include "emu/core/tiles/tensor_core_sum.h"

#include <warpsan/math_calls.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpsan::emu {
namespace {

int exponent_as(ElementType type, double value) { return std::max(std::ilogb(value), min_exponent_of(type)); }

// Towards zero, to a multiple of 2^exponent.
double cut_at(double value, int exponent) { return std::ldexp(std::trunc(std::ldexp(value, -exponent)), exponent); }

double sum_of_cut_terms(MatrixProduct product, std::span<const float> a, std::span<const float> b, float accumulator) {
  // Doubles hold every product and cannot overflow, so only an infinity or a NaN among the operands shows here.
  double plain_sum = accumulator;
  for (std::size_t k = 0; k < a.size(); ++k) plain_sum += double{a[k]} * b[k];
  if (!std::isfinite(plain_sum)) return plain_sum;

  int largest = accumulator != 0 ? exponent_as(product.d, accumulator) : lowest_exponent_of_sum(product);
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (a[k] != 0 && b[k] != 0)
      largest = std::max(largest, exponent_as(product.a, a[k]) + exponent_as(product.b, b[k]));
  }
  const int last_place = largest - fraction_bits_of_terms(product);
  double sum = cut_at(accumulator, last_place);
  for (std::size_t k = 0; k < a.size(); ++k) sum += cut_at(double{a[k]} * b[k], last_place);
  return sum;
}

}  // namespace

std::uint32_t tensor_core_sum(MatrixProduct product, std::span<const float> a, std::span<const float> b,
                              float accumulator) {
  double sum = sum_of_cut_terms(product, a, b, accumulator);
  if (product.d == ElementType::f16) {
    constexpr std::uint32_t kNegativeZero = 0x8000;
    const std::uint32_t bits = __warpsan_math_narrow(sum, Narrow::half, Rounding::rn);
    return bits == kNegativeZero ? 0 : bits;
  }
  if (std::isnan(sum)) return 0x7fffffff;
  if (std::isfinite(sum)) sum = cut_at(sum, exponent_as(product.d, sum) - fraction_bits_of_float_result(product));
  return sum == 0 ? 0 : std::bit_cast<std::uint32_t>(static_cast<float>(sum));
}

}  // namespace warpsan::emu
