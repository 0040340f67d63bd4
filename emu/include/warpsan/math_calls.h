// Arithmetic that the runtime does for host and device code alike. Each function depends on its arguments alone.
#pragma once

#include <host_defines.h>

namespace warpsan {

// Named as CUDA's suffixes are: to nearest even, towards zero, up, down.
enum class Rounding : unsigned char { rn, rz, ru, rd };

// The 16-bit floating-point formats.
enum class Narrow : unsigned char { half, bfloat16 };

}  // namespace warpsan

#define WARPSAN_MATH extern "C" __host__ __device__ __attribute__((const, visibility("default")))

WARPSAN_MATH float __warpsan_math_addf(float x, float y, warpsan::Rounding mode);
WARPSAN_MATH float __warpsan_math_mulf(float x, float y, warpsan::Rounding mode);
WARPSAN_MATH float __warpsan_math_divf(float x, float y, warpsan::Rounding mode);
WARPSAN_MATH float __warpsan_math_sqrtf(float x, warpsan::Rounding mode);
WARPSAN_MATH float __warpsan_math_fmaf(float x, float y, float z, warpsan::Rounding mode);
WARPSAN_MATH double __warpsan_math_add(double x, double y, warpsan::Rounding mode);
WARPSAN_MATH double __warpsan_math_mul(double x, double y, warpsan::Rounding mode);
WARPSAN_MATH double __warpsan_math_div(double x, double y, warpsan::Rounding mode);
WARPSAN_MATH double __warpsan_math_sqrt(double x, warpsan::Rounding mode);
WARPSAN_MATH double __warpsan_math_fma(double x, double y, double z, warpsan::Rounding mode);

WARPSAN_MATH float __warpsan_math_double_to_float(double x, warpsan::Rounding mode);
WARPSAN_MATH float __warpsan_math_signed_to_float(long long x, warpsan::Rounding mode);
WARPSAN_MATH float __warpsan_math_unsigned_to_float(unsigned long long x, warpsan::Rounding mode);
WARPSAN_MATH double __warpsan_math_signed_to_double(long long x, warpsan::Rounding mode);
WARPSAN_MATH double __warpsan_math_unsigned_to_double(unsigned long long x, warpsan::Rounding mode);

// These take and return the bits of a 16-bit value, and round once. A NaN result is 0x7fff.
WARPSAN_MATH float __warpsan_math_widen(unsigned bits, warpsan::Narrow format);
WARPSAN_MATH unsigned __warpsan_math_narrow(double x, warpsan::Narrow format, warpsan::Rounding mode);
WARPSAN_MATH unsigned __warpsan_math_narrow_signed(long long x, warpsan::Narrow format, warpsan::Rounding mode);
WARPSAN_MATH unsigned __warpsan_math_narrow_unsigned(unsigned long long x, warpsan::Narrow format,
                                                     warpsan::Rounding mode);
WARPSAN_MATH unsigned __warpsan_math_narrow_fma(unsigned x, unsigned y, unsigned z, warpsan::Narrow format);

// The halves of C functions that return a second result through a pointer.
WARPSAN_MATH double __warpsan_math_frexp_fraction(double x);
WARPSAN_MATH int __warpsan_math_frexp_exponent(double x);
WARPSAN_MATH int __warpsan_math_remquo_quotient(double x, double y);

// Functions that CUDA has and C lacks.
WARPSAN_MATH double __warpsan_math_sinpi(double x);
WARPSAN_MATH double __warpsan_math_cospi(double x);
WARPSAN_MATH double __warpsan_math_erfinv(double x);
WARPSAN_MATH double __warpsan_math_erfcinv(double x);
WARPSAN_MATH double __warpsan_math_erfcx(double x);
WARPSAN_MATH double __warpsan_math_normcdf(double x);
WARPSAN_MATH double __warpsan_math_normcdfinv(double x);
WARPSAN_MATH double __warpsan_math_cyl_bessel_i0(double x);
WARPSAN_MATH double __warpsan_math_cyl_bessel_i1(double x);
WARPSAN_MATH double __warpsan_math_jn(int order, double x);
WARPSAN_MATH double __warpsan_math_yn(int order, double x);

// One word of XORWOW's state v0 to v4, after `sequences` times 2^67 steps and then `steps` more.
WARPSAN_MATH unsigned __warpsan_math_xorwow_skip(unsigned v0, unsigned v1, unsigned v2, unsigned v3, unsigned v4,
                                                 unsigned long long sequences, unsigned long long steps, unsigned word);

#undef WARPSAN_MATH
