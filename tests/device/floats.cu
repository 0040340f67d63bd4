// Conversions, directed rounding and the math library on edge values. A tolerance is the error that CUDA documents for
// the function, plus that of the host's library.
#include <math_constants.h>

#include "edge_values.cuh"
#include "record.cuh"

#define BOTH(ulps, name) WITHIN(ulps, name##f(a)), WITHIN(ulps, name(x))
#define BOTH2(ulps, name) WITHIN(ulps, name##f(a, b)), WITHIN(ulps, name(x, y))
// For a function whose documented error is absolute: adding 8 makes a unit in the last place 2^-21 or 2^-20.
#define NEAR(...) WITHIN(2, 8 + __VA_ARGS__)

__global__ void conversions(Row* row) {
  const float a = operand(floats, 0);
  const double x = operand(doubles, 0);
  EXACT(a), EXACT(x);
  EXACT(int(a)), EXACT(unsigned(a)), EXACT((long long)a), EXACT((unsigned long long)a);
  EXACT(int(x)), EXACT(unsigned(x)), EXACT((long long)x), EXACT((unsigned long long)x);
  EXACT(short(a)), EXACT((unsigned short)a), EXACT((signed char)a), EXACT((unsigned char)a);
  EXACT(short(x)), EXACT((unsigned short)x), EXACT((signed char)x), EXACT((unsigned char)x);
  IN_EACH_MODE(__float2int, a), IN_EACH_MODE(__float2uint, a), IN_EACH_MODE(__float2ll, a), IN_EACH_MODE(__float2ull, a);
  IN_EACH_MODE(__double2int, x), IN_EACH_MODE(__double2uint, x), IN_EACH_MODE(__double2ll, x);
  IN_EACH_MODE(__double2ull, x), IN_EACH_MODE(__double2float, x);
  IN_EACH_MODE(__fsqrt, a), IN_EACH_MODE(__frcp, a), IN_EACH_MODE(__dsqrt, x), IN_EACH_MODE(__drcp, x);
  EXACT(__saturatef(a)), EXACT(__frsqrt_rn(a)), EXACT(__hiloint2double(__double2hiint(x), __double2loint(x)));
  EXACT(__float_as_uint(CUDART_NAN_F)), EXACT(__double_as_longlong(CUDART_NAN));
}

__global__ void from_integers(Row* row) {
  const long long n = operand(integers, 0);
  EXACT(n);
  IN_EACH_MODE(__int2float, n), IN_EACH_MODE(__uint2float, n), IN_EACH_MODE(__ll2float, n), IN_EACH_MODE(__ull2float, n);
  IN_EACH_MODE(__ll2double, n), IN_EACH_MODE(__ull2double, n), EXACT(__int2double_rn(n)), EXACT(__uint2double_rn(n));
}

__global__ void one_operand(Row* row) {
  const float a = operand(floats, 0);
  const double x = operand(doubles, 0);
  EXACT(a), EXACT(x);
  BOTH(0, ceil), BOTH(0, floor), BOTH(0, trunc), BOTH(0, rint), BOTH(0, nearbyint), BOTH(0, round), BOTH(0, fabs);
  BOTH(0, lrint), BOTH(0, llrint), BOTH(0, lround), BOTH(0, llround), BOTH(0, ilogb), BOTH(0, logb), BOTH(0, sqrt);
  BOTH(3, rsqrt), BOTH(4, cbrt), BOTH(4, rcbrt), BOTH(3, exp), BOTH(3, exp2), BOTH(4, exp10), BOTH(2, expm1);
  BOTH(2, log), BOTH(2, log2), BOTH(4, log10), BOTH(2, log1p);
  BOTH(3, sin), BOTH(3, cos), BOTH(5, tan), BOTH(3, sinpi), BOTH(3, cospi), BOTH(3, asin), BOTH(3, acos), BOTH(3, atan);
  BOTH(5, sinh), BOTH(4, cosh), BOTH(4, tanh), BOTH(5, asinh), BOTH(6, acosh), BOTH(5, atanh);
  BOTH(3, erf), BOTH(8, erfc), BOTH(6, erfinv), BOTH(7, erfcinv), BOTH(5, erfcx), BOTH(6, normcdf), BOTH(9, normcdfinv);
  BOTH(14, tgamma), BOTH(7, cyl_bessel_i0), BOTH(7, cyl_bessel_i1);
  NEAR(lgammaf(a)), NEAR(float(lgamma(x))), NEAR(j0f(a)), NEAR(float(j1(x))), NEAR(float(jn(3, fabs(x) + 1))), NEAR(jnf(-1, a));
  WITHIN(6, 8 + y0f(a)), NEAR(float(y1(x)));
  EXACT(ldexpf(a, -130)), EXACT(scalbn(x, 1000)), EXACT(scalblnf(a, 1L << 40));
  EXACT(bool(isnan(a))), EXACT(bool(isinf(x))), EXACT(bool(isfinite(a))), EXACT(bool(signbit(x)));

  int exponent;
  float whole, sine, cosine;
  EXACT(frexpf(a, &exponent)), EXACT(exponent), EXACT(frexp(x, &exponent)), EXACT(exponent);
  EXACT(modff(a, &whole)), EXACT(whole);
  sincosf(a, &sine, &cosine);
  WITHIN(3, sine), WITHIN(3, cosine);

  const float angle = fabsf(a) <= 3 ? a : 0, moderate = fabsf(a) < 31 ? a : isfinite(a) ? 0 : a;
  NEAR(__sinf(angle)), NEAR(__cosf(angle)), WITHIN(40, __expf(moderate)), WITHIN(100, __exp10f(moderate));
  NEAR(__logf(a)), NEAR(__log2f(a)), NEAR(__log10f(a));
}

__global__ void two_operands(Row* row) {
  const float a = operand(few_floats, 0), b = operand(few_floats, 1);
  const double x = operand(few_doubles, 0), y = operand(few_doubles, 1);
  EXACT(a), EXACT(b), EXACT(x), EXACT(y);
  IN_EACH_MODE(__fadd, a, b), IN_EACH_MODE(__fsub, a, b), IN_EACH_MODE(__fmul, a, b), IN_EACH_MODE(__fdiv, a, b);
  IN_EACH_MODE(__dadd, x, y), IN_EACH_MODE(__dsub, x, y), IN_EACH_MODE(__dmul, x, y), IN_EACH_MODE(__ddiv, x, y);
  BOTH2(0, fmin), BOTH2(0, fmax), BOTH2(0, fdim), BOTH2(0, fmod), BOTH2(0, remainder), BOTH2(0, copysign);
  BOTH2(0, nextafter), BOTH2(4, atan2), BOTH2(5, pow), BOTH2(4, hypot), BOTH2(3, rhypot);
  EXACT(min(a, b)), EXACT(max(a, y)), EXACT(std::fmax(a, b));
  WITHIN(2, __fdividef(a, b)), WITHIN(64, __powf(a, b));
  int quotient;
  EXACT(remquof(a, b, &quotient)), EXACT(isnan(remainderf(a, b)) ? 0 : quotient);
}

__global__ void three_operands(Row* row) {
  const float a = operand(fused_floats, 0), b = operand(fused_floats, 1), c = operand(fused_floats, 2);
  const double x = operand(fused_doubles, 0), y = operand(fused_doubles, 1), z = operand(fused_doubles, 2);
  EXACT(a), EXACT(b), EXACT(c), EXACT(x), EXACT(y), EXACT(z);
  IN_EACH_MODE(__fmaf, a, b, c), IN_EACH_MODE(__fma, x, y, z);
  EXACT(a * b + c), EXACT(__fadd_rn(__fmul_rn(a, c), b)), EXACT(__dmul_rn(x, y) + z);
  WITHIN(4, norm3df(a, b, c)), WITHIN(3, rnorm4df(a, b, c, 1));
}

int main() {
  RUN(conversions, edge_count);
  RUN(from_integers, integer_count);
  RUN(one_operand, edge_count);
  RUN(two_operands, pair_count);
  RUN(three_operands, triple_count);
}
