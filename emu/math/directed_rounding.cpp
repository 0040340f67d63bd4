// Arithmetic and conversions in a given rounding mode, done by the host's own floating-point unit.
#include <warpsan/math_calls.h>

#include <cfenv>
#include <cmath>
#include <functional>

namespace {

using warpsan::Rounding;

int host_mode(Rounding mode) {
  switch (mode) {
    case Rounding::rz: return FE_TOWARDZERO;
    case Rounding::ru: return FE_UPWARD;
    case Rounding::rd: return FE_DOWNWARD;
    case Rounding::rn: break;
  }
  return FE_TONEAREST;
}

// Passing values through here keeps the compiler from moving their arithmetic across a change of mode.
template <class T>
T pinned(T value) {
  const volatile T copy = value;
  return copy;
}

template <class Operation, class... Operands>
auto rounded(Rounding mode, Operation operation, Operands... operands) {
  const int previous = std::fegetround();
  std::fesetround(host_mode(mode));
  const auto result = pinned(operation(pinned(operands)...));
  std::fesetround(previous);
  return result;
}

constexpr auto square_root = [](auto x) { return std::sqrt(x); };
constexpr auto fused = [](auto x, auto y, auto z) { return std::fma(x, y, z); };

// A long double holds every source value exactly, so there is one rounding. Compilers' own conversions of unsigned
// integers take several steps, which are right only when rounding to nearest.
template <class To>
To converted(long double x, Rounding mode) {
  return rounded(mode, [](long double exact) { return static_cast<To>(exact); }, x);
}

}  // namespace

float __warpsan_math_addf(float x, float y, Rounding mode) { return rounded(mode, std::plus{}, x, y); }
float __warpsan_math_mulf(float x, float y, Rounding mode) { return rounded(mode, std::multiplies{}, x, y); }
float __warpsan_math_divf(float x, float y, Rounding mode) { return rounded(mode, std::divides{}, x, y); }
float __warpsan_math_sqrtf(float x, Rounding mode) { return rounded(mode, square_root, x); }
float __warpsan_math_fmaf(float x, float y, float z, Rounding mode) { return rounded(mode, fused, x, y, z); }

double __warpsan_math_add(double x, double y, Rounding mode) { return rounded(mode, std::plus{}, x, y); }
double __warpsan_math_mul(double x, double y, Rounding mode) { return rounded(mode, std::multiplies{}, x, y); }
double __warpsan_math_div(double x, double y, Rounding mode) { return rounded(mode, std::divides{}, x, y); }
double __warpsan_math_sqrt(double x, Rounding mode) { return rounded(mode, square_root, x); }
double __warpsan_math_fma(double x, double y, double z, Rounding mode) { return rounded(mode, fused, x, y, z); }

float __warpsan_math_double_to_float(double x, Rounding mode) { return converted<float>(x, mode); }
float __warpsan_math_signed_to_float(long long x, Rounding mode) { return converted<float>(x, mode); }
float __warpsan_math_unsigned_to_float(unsigned long long x, Rounding mode) { return converted<float>(x, mode); }
double __warpsan_math_signed_to_double(long long x, Rounding mode) { return converted<double>(x, mode); }
double __warpsan_math_unsigned_to_double(unsigned long long x, Rounding mode) { return converted<double>(x, mode); }
