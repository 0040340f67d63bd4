// Conversions to and from binary16 and bfloat16. emu/compiler/retarget/narrow_floats.h inlines the commonest.
//
// A result that does not fit in a double is first rounded to odd: truncated, with its last bit set if anything was
// lost. Rounding that again to a much shorter format gives what one rounding of the exact value would.
#include <warpsan/math_calls.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace {

using warpsan::Narrow;
using warpsan::Rounding;

constexpr unsigned sign_bit = 0x8000;
constexpr unsigned canonical_nan = 0x7fff;
constexpr int double_fraction_bits = 52;
constexpr int double_bias = 1023;

struct Layout {
  int fraction_bits;
  int min_exponent;
  unsigned infinity;
};

constexpr Layout layout_of(Narrow format) {
  return format == Narrow::half ? Layout{10, -14, 0x7c00} : Layout{7, -126, 0x7f80};
}

bool rounds_away_from_zero(Rounding mode, bool negative) { return mode == (negative ? Rounding::rd : Rounding::ru); }

// The bits of a finite, non-zero magnitude. A carry out of the fraction lands in the exponent, where it belongs.
unsigned narrow_magnitude(double magnitude, bool negative, Layout layout, Rounding mode) {
  const auto bits = std::bit_cast<std::uint64_t>(magnitude);
  const int exponent = static_cast<int>(bits >> double_fraction_bits) - double_bias;
  const std::uint64_t leading_one = std::uint64_t{1} << double_fraction_bits;
  const std::uint64_t significand = (bits & (leading_one - 1)) | leading_one;

  const int subnormal_shift = std::max(layout.min_exponent - exponent, 0);
  const int dropped_bits = std::min(double_fraction_bits - layout.fraction_bits + subnormal_shift, 63);
  const std::uint64_t kept = significand >> dropped_bits;
  const std::uint64_t dropped = significand - (kept << dropped_bits);
  const std::uint64_t tie = std::uint64_t{1} << (dropped_bits - 1);

  const bool nearest = mode == Rounding::rn;
  const bool away = rounds_away_from_zero(mode, negative);
  const bool increment = nearest ? dropped + (kept & 1) > tie : away && dropped != 0;
  const auto binade = static_cast<std::uint64_t>(std::max(exponent - layout.min_exponent, 0));
  const std::uint64_t largest = nearest || away ? layout.infinity : layout.infinity - 1;
  return static_cast<unsigned>(std::min((binade << layout.fraction_bits) + kept + (increment ? 1 : 0), largest));
}

double rounded_to_odd(unsigned long long x) {
  const int dropped_bits = std::max(64 - std::countl_zero(x) - std::numeric_limits<double>::digits, 0);
  const unsigned long long kept = x >> dropped_bits;
  const bool inexact = kept << dropped_bits != x;
  return static_cast<double>((kept | (inexact ? 1 : 0)) << dropped_bits);
}

double sum_rounded_to_odd(double x, double y) {
  const double sum = x + y;
  if (!std::isfinite(sum)) return sum;
  // Knuth's two-sum, which finds the rounding error exactly.
  const double y_part = sum - x;
  const double error = (x - (sum - y_part)) + (y - y_part);
  if (error == 0 || (std::bit_cast<std::uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, std::copysign(std::numeric_limits<double>::infinity(), error));
}

}  // namespace

float __warpsan_math_widen(unsigned bits, Narrow format) {
  if (format == Narrow::bfloat16) return std::bit_cast<float>(bits << 16);
  constexpr Layout half = layout_of(Narrow::half);
  const unsigned magnitude = bits & (sign_bit - 1);
  if (magnitude > half.infinity) return std::bit_cast<float>(0x7fffffff);
  // The product corrects the exponent's bias, and normalises a subnormal value.
  const float value = magnitude == half.infinity ? std::numeric_limits<float>::infinity()
                                                 : std::bit_cast<float>(magnitude << 13) * 0x1p112F;
  return (bits & sign_bit) != 0 ? -value : value;
}

unsigned __warpsan_math_narrow(double x, Narrow format, Rounding mode) {
  if (std::isnan(x)) return canonical_nan;
  const Layout layout = layout_of(format);
  const bool negative = std::signbit(x);
  const unsigned sign = negative ? sign_bit : 0;
  if (x == 0) return sign;
  if (std::isinf(x)) return sign | layout.infinity;
  return sign | narrow_magnitude(std::fabs(x), negative, layout, mode);
}

unsigned __warpsan_math_narrow_signed(long long x, Narrow format, Rounding mode) {
  const auto bits = static_cast<unsigned long long>(x);
  return __warpsan_math_narrow(x < 0 ? -rounded_to_odd(-bits) : rounded_to_odd(bits), format, mode);
}

unsigned __warpsan_math_narrow_unsigned(unsigned long long x, Narrow format, Rounding mode) {
  return __warpsan_math_narrow(rounded_to_odd(x), format, mode);
}

unsigned __warpsan_math_narrow_fma(unsigned x, unsigned y, unsigned z, Narrow format) {
  const double exact_product = static_cast<double>(__warpsan_math_widen(x, format)) * __warpsan_math_widen(y, format);
  return __warpsan_math_narrow(sum_rounded_to_odd(exact_product, __warpsan_math_widen(z, format)), format,
                               Rounding::rn);
}
