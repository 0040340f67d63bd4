// The functions of CUDA's math library that the C library lacks, or has only with a pointer argument.
#include <warpsan/math_calls.h>

#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace {

namespace policies = boost::math::policies;
using std::numbers::inv_sqrtpi_v;
using std::numbers::pi_v;
using std::numbers::sqrt2_v;

// Like CUDA's functions, these answer a bad argument with NaN or infinity.
constexpr policies::policy<policies::domain_error<policies::ignore_error>,
                           policies::overflow_error<policies::ignore_error>>
    quietly;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

// sin(pi * x) for x in [0, 2). Reducing x before the product keeps whole numbers exact.
double sine_of_half_turns(long double x) {
  const long double within_half = std::fmod(x, 1.0L);
  const auto magnitude = static_cast<double>(std::sin(pi_v<long double> * std::fmin(within_half, 1 - within_half)));
  return x > 1 ? -magnitude : magnitude;
}

double modified_bessel(int order, double magnitude) {
  constexpr double overflows_from = 714;
  if (std::isnan(magnitude)) return magnitude;
  if (magnitude >= overflows_from) return infinity;
  return static_cast<double>(std::cyl_bessel_il(order, magnitude));
}

}  // namespace

double __warpsan_math_frexp_fraction(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

int __warpsan_math_frexp_exponent(double x) {
  int exponent = 0;
  return std::isfinite(std::frexp(x, &exponent)) ? exponent : 0;
}

// CUDA returns the quotient's sign and low three bits.
int __warpsan_math_remquo_quotient(double x, double y) {
  int quotient = 0;
  return std::isnan(std::remquo(x, y, &quotient)) ? 0 : quotient % 8;
}

double __warpsan_math_sinpi(double x) {
  return std::copysign(1.0, x) * sine_of_half_turns(std::fmod(std::fabs(x), 2.0));
}

double __warpsan_math_cospi(double x) {
  return sine_of_half_turns(std::fmod(std::fmod(std::fabs(x), 2.0) + 0.5L, 2.0L));
}

double __warpsan_math_erfinv(double x) { return std::isnan(x) || x == 0 ? x : boost::math::erf_inv(x, quietly); }

double __warpsan_math_erfcinv(double x) { return std::isnan(x) ? x : boost::math::erfc_inv(x, quietly); }

double __warpsan_math_erfcx(double x) {
  constexpr double series_from = 26;
  const long double wide = x;
  if (x < series_from) return static_cast<double>(std::exp(wide * wide) * std::erfc(wide));
  // The asymptotic series, whose tenth term is below 2^-64 here.
  long double sum = 0;
  long double term = 1;
  for (int n = 1; n <= 10; ++n) {
    sum += term;
    term *= (1 - 2 * n) / (2 * wide * wide);
  }
  return static_cast<double>(sum * inv_sqrtpi_v<long double> / wide);
}

double __warpsan_math_normcdf(double x) { return static_cast<double>(std::erfc(-x / sqrt2_v<long double>) / 2); }

double __warpsan_math_normcdfinv(double x) { return 0 - std::numbers::sqrt2 * __warpsan_math_erfcinv(2 * x); }

double __warpsan_math_cyl_bessel_i0(double x) { return modified_bessel(0, std::fabs(x)); }

double __warpsan_math_cyl_bessel_i1(double x) { return std::copysign(modified_bessel(1, std::fabs(x)), x); }

// CUDA has no negative orders.
double __warpsan_math_jn(int order, double x) { return order < 0 ? not_a_number : jn(order, x); }

double __warpsan_math_yn(int order, double x) { return order < 0 ? not_a_number : yn(order, x); }
