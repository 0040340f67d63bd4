// The mathematical functions that CUDA adds to C's. Single precision is computed in double and then rounded.
#pragma once

#include <warpsan/device/c_math.h>

#define WARPSAN_EXTRA(name, expression)                                                                       \
  WARPSAN_OVERRIDABLE double name(double x) { return expression; }                                            \
  WARPSAN_OVERRIDABLE float name##f(float x) { return static_cast<float>(::name<>(static_cast<double>(x))); } \
  WARPSAN_OVERRIDABLE float name(float x) { return ::name##f<>(x); }                                          \
  template <class Integer, class = decltype(Integer() % 1)>                                                   \
  WARPSAN_HOST_DEVICE double name(Integer x) {                                                                \
    return ::name<>(static_cast<double>(x));                                                                  \
  }

WARPSAN_EXTRA(rsqrt, 1 / __builtin_sqrt(x))
WARPSAN_EXTRA(rcbrt, 1 / __builtin_cbrt(x))
WARPSAN_EXTRA(sinpi, __warpsan_math_sinpi(x))
WARPSAN_EXTRA(cospi, __warpsan_math_cospi(x))
WARPSAN_EXTRA(erfinv, __warpsan_math_erfinv(x))
WARPSAN_EXTRA(erfcinv, __warpsan_math_erfcinv(x))
WARPSAN_EXTRA(erfcx, __warpsan_math_erfcx(x))
WARPSAN_EXTRA(normcdf, __warpsan_math_normcdf(x))
WARPSAN_EXTRA(normcdfinv, __warpsan_math_normcdfinv(x))
WARPSAN_EXTRA(cyl_bessel_i0, __warpsan_math_cyl_bessel_i0(x))
WARPSAN_EXTRA(cyl_bessel_i1, __warpsan_math_cyl_bessel_i1(x))

#undef WARPSAN_EXTRA

namespace warpsan {
namespace device {

WARPSAN_DEVICE double length(double x, double y, double z = 0, double w = 0) { return hypot(hypot(x, y), hypot(z, w)); }

// A length that overflows may still have a reciprocal that does not.
WARPSAN_DEVICE double reciprocal_length(double x, double y, double z = 0, double w = 0) {
  const double whole = length(x, y, z, w);
  return select(__builtin_isinf(whole), 0.25 / length(x / 4, y / 4, z / 4, w / 4), 1 / whole);
}

template <class T>
WARPSAN_DEVICE double length_of(int count, const T* coordinates) {
  double total = 0;
  for (int i = 0; i < count; ++i) total = hypot(total, static_cast<double>(coordinates[i]));
  return total;
}

}  // namespace device
}  // namespace warpsan

#define WARPSAN_EXTRAS(T, f)                                                                                      \
  WARPSAN_DEVICE T rhypot##f(T x, T y) { return warpsan::device::reciprocal_length(x, y); }                       \
  WARPSAN_DEVICE T norm3d##f(T x, T y, T z) { return warpsan::device::length(x, y, z); }                          \
  WARPSAN_DEVICE T rnorm3d##f(T x, T y, T z) { return warpsan::device::reciprocal_length(x, y, z); }              \
  WARPSAN_DEVICE T norm4d##f(T x, T y, T z, T w) { return warpsan::device::length(x, y, z, w); }                  \
  WARPSAN_DEVICE T rnorm4d##f(T x, T y, T z, T w) { return warpsan::device::reciprocal_length(x, y, z, w); }      \
  WARPSAN_DEVICE T norm##f(int count, const T* values) { return warpsan::device::length_of(count, values); }      \
  WARPSAN_DEVICE T rnorm##f(int count, const T* values) { return 1 / warpsan::device::length_of(count, values); } \
  WARPSAN_DEVICE T fdivide##f(T x, T y) { return x / y; }                                                         \
  WARPSAN_OVERRIDABLE void sincospi##f(T x, T* sine, T* cosine) {                                                 \
    *sine = sinpi##f(x);                                                                                          \
    *cosine = cospi##f(x);                                                                                        \
  }

WARPSAN_EXTRAS(double, )
WARPSAN_EXTRAS(float, f)

#undef WARPSAN_EXTRAS

// Single-precision overloads of the functions that <cmath> does not know.
WARPSAN_OVERRIDABLE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
WARPSAN_OVERRIDABLE void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
// Templates, so that an integer argument picks the double version and is not ambiguous.
#define WARPSAN_FOR_FLOAT                                                  \
  template <class T, class = typename warpsan::device::OnlyFloat<T>::type> \
  WARPSAN_DEVICE float
namespace warpsan {
namespace device {
template <class T>
struct OnlyFloat {};
template <>
struct OnlyFloat<float> : Identity<void> {};
}  // namespace device
}  // namespace warpsan
WARPSAN_FOR_FLOAT exp10(T x) { return exp10f(x); }
WARPSAN_FOR_FLOAT j0(T x) { return j0f(x); }
WARPSAN_FOR_FLOAT j1(T x) { return j1f(x); }
WARPSAN_FOR_FLOAT jn(int order, T x) { return jnf(order, x); }
WARPSAN_FOR_FLOAT y0(T x) { return y0f(x); }
WARPSAN_FOR_FLOAT y1(T x) { return y1f(x); }
WARPSAN_FOR_FLOAT yn(int order, T x) { return ynf(order, x); }
#undef WARPSAN_FOR_FLOAT
