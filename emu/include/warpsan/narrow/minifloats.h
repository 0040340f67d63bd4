// What the floating-point formats of 8, 6 and 4 bits share. They only hold values: arithmetic happens in a wider type.
#pragma once

#include <assert.h>
#include <cuda_bf16.h>
#include <warpsan/api/device_types.h>

namespace warpsan {
namespace device {

// A format of 6 or 4 bits. These have neither infinity nor NaN.
struct FiniteFormat {
  int exponent_bits, fraction_bits;

  WARPSAN_HOST_DEVICE int sign_bit() const { return 1 << (exponent_bits + fraction_bits); }
  WARPSAN_HOST_DEVICE int min_exponent() const { return 2 - (1 << (exponent_bits - 1)); }

  // Saturates. NaN gives the greatest value.
  WARPSAN_HOST_DEVICE int encode(double x, cudaRoundMode rounding) const {
    assert(rounding == cudaRoundNearest || rounding == cudaRoundZero);
    const double magnitude = __builtin_fmin(__builtin_fabs(x), 1e6);
    const bool negative = (__builtin_signbit(x) != 0) & !__builtin_isnan(x);
    const int exponent = __builtin_ilogb(__builtin_fmax(magnitude, __builtin_ldexp(1, min_exponent())));
    const double units = __builtin_ldexp(magnitude, fraction_bits - exponent);
    const double whole = rounding == cudaRoundNearest ? __builtin_rint(units) : __builtin_floor(units);
    const int rounded = ((exponent - min_exponent()) << fraction_bits) + static_cast<int>(whole);
    return select(rounded >= sign_bit(), sign_bit() - 1, rounded) | negative * sign_bit();
  }

  WARPSAN_HOST_DEVICE float decode(int bits) const {
    const int magnitude = bits & (sign_bit() - 1);
    const int binade = select(magnitude >> fraction_bits != 0, (magnitude >> fraction_bits) - 1, 0);
    const float value =
        __builtin_ldexpf(magnitude - (binade << fraction_bits), binade + min_exponent() - fraction_bits);
    return select((bits & sign_bit()) != 0, -value, value);
  }
};

}  // namespace device
}  // namespace warpsan

// Given __nv_cvt_double_to_##family, defines the conversions from the other sources and from pairs. A pair's second
// element lies `width` bits above the first. The parameters after the value have the types First and Second.
#define WARPSAN_MINIFLOAT_FROM(family, width, First, Second)                                                    \
  WARPSAN_FROM_ONE(family, First, Second, float, float, x)                                                      \
  WARPSAN_FROM_ONE(family, First, Second, halfraw, __half_raw, __half2float(x))                                 \
  WARPSAN_FROM_ONE(family, First, Second, bfloat16raw, __nv_bfloat16_raw, __bfloat162float(x))                  \
  WARPSAN_FROM_TWO(family, width, First, Second, double2, double2, x)                                           \
  WARPSAN_FROM_TWO(family, width, First, Second, float2, float2, x)                                             \
  WARPSAN_FROM_TWO(family, width, First, Second, halfraw2, __half2_raw, __half22float2(x))                      \
  WARPSAN_FROM_TWO(family, width, First, Second, bfloat16raw2, __nv_bfloat162_raw, __bfloat1622float2(x))       \
  WARPSAN_HOST_DEVICE __half2_raw __nv_cvt_##family##x2_to_halfraw2(__nv_##family##x2_storage_t x,              \
                                                                    __nv_##family##_interpretation_t format) {  \
    return {__nv_cvt_##family##_to_halfraw(x, format).x, __nv_cvt_##family##_to_halfraw(x >> width, format).x}; \
  }
#define WARPSAN_FROM_ONE(family, First, Second, word, Source, value)                                                  \
  WARPSAN_HOST_DEVICE __nv_##family##_storage_t __nv_cvt_##word##_to_##family(Source x, First first, Second second) { \
    return __nv_cvt_double_to_##family(value, first, second);                                                         \
  }
#define WARPSAN_FROM_TWO(family, width, First, Second, word, Source, value)                                        \
  WARPSAN_HOST_DEVICE __nv_##family##x2_storage_t __nv_cvt_##word##_to_##family##x2(Source x, First first,         \
                                                                                    Second second) {               \
    const auto pair = value;                                                                                       \
    return __nv_cvt_double_to_##family(pair.x, first, second) | __nv_cvt_double_to_##family(pair.y, first, second) \
                                                                    << width;                                      \
  }

// Defines the types that hold one, two and four elements. `encoded` is the bits of the double `x`, and `decoded` is
// the value of the bits `__x`.
#define WARPSAN_MINIFLOAT_TYPES(family, format, width, encoded, decoded)                      \
  WARPSAN_MINIFLOAT_ONE(family, __nv_##family##_##format, encoded, decoded);                  \
  WARPSAN_MINIFLOAT_TWO(family, __nv_##family##_##format, __nv_##family##x2_##format, width); \
  WARPSAN_MINIFLOAT_FOUR(family, __nv_##family##x2_##format, __nv_##family##x4_##format, width)
#define WARPSAN_MINIFLOAT_TO(T, expression) \
  WARPSAN_HOST_DEVICE explicit operator T() const { return expression; }
#define WARPSAN_MINIFLOAT_INTEGER(One, T)                                \
  WARPSAN_HOST_DEVICE explicit One(T x) : One(static_cast<double>(x)) {} \
  WARPSAN_MINIFLOAT_TO(T, warpsan::device::saturate<T>(static_cast<float>(*this)))
#define WARPSAN_MINIFLOAT_INTEGERS(One, T) WARPSAN_MINIFLOAT_INTEGER(One, T) WARPSAN_MINIFLOAT_INTEGER(One, unsigned T)
#define WARPSAN_MINIFLOAT_ONE(family, One, encoded, decoded)                         \
  struct One {                                                                       \
    __nv_##family##_storage_t __x;                                                   \
    One() = default;                                                                 \
    WARPSAN_HOST_DEVICE explicit One(double x) : __x(encoded) {}                     \
    WARPSAN_HOST_DEVICE explicit One(float x) : One(static_cast<double>(x)) {}       \
    WARPSAN_HOST_DEVICE explicit One(__half x) : One(__half2float(x)) {}             \
    WARPSAN_HOST_DEVICE explicit One(__nv_bfloat16 x) : One(__bfloat162float(x)) {}  \
    WARPSAN_MINIFLOAT_TO(float, decoded)                                             \
    WARPSAN_MINIFLOAT_TO(double, static_cast<float>(*this))                          \
    WARPSAN_MINIFLOAT_TO(__half, __float2half(static_cast<float>(*this)))            \
    WARPSAN_MINIFLOAT_TO(__nv_bfloat16, __float2bfloat16(static_cast<float>(*this))) \
    WARPSAN_MINIFLOAT_TO(bool, static_cast<float>(*this) != 0)                       \
    WARPSAN_MINIFLOAT_INTEGER(One, signed char)                                      \
    WARPSAN_MINIFLOAT_INTEGERS(One, char)                                            \
    WARPSAN_MINIFLOAT_INTEGERS(One, short)                                           \
    WARPSAN_MINIFLOAT_INTEGERS(One, int)                                             \
    WARPSAN_MINIFLOAT_INTEGERS(One, long)                                            \
    WARPSAN_MINIFLOAT_INTEGERS(One, long long)                                       \
  }
#define WARPSAN_MINIFLOAT_TWO(family, One, Two, width)                                                    \
  struct Two {                                                                                            \
    __nv_##family##x2_storage_t __x;                                                                      \
    Two() = default;                                                                                      \
    WARPSAN_HOST_DEVICE explicit Two(double2 x) : __x(One(x.x).__x | One(x.y).__x << width) {}            \
    WARPSAN_HOST_DEVICE explicit Two(float2 x) : Two(double2{x.x, x.y}) {}                                \
    WARPSAN_HOST_DEVICE explicit Two(__half2 x) : Two(__half22float2(x)) {}                               \
    WARPSAN_HOST_DEVICE explicit Two(__nv_bfloat162 x) : Two(__bfloat1622float2(x)) {}                    \
    WARPSAN_MINIFLOAT_TO(__half2, __float22half2_rn(static_cast<float2>(*this)))                          \
    WARPSAN_MINIFLOAT_TO(__nv_bfloat162, __float22bfloat162_rn(static_cast<float2>(*this)))               \
    WARPSAN_HOST_DEVICE explicit operator float2() const {                                                \
      using warpsan::device::from_bits;                                                                   \
      return {static_cast<float>(from_bits<One>(__x)), static_cast<float>(from_bits<One>(__x >> width))}; \
    }                                                                                                     \
  }
#define WARPSAN_MINIFLOAT_FOUR(family, Two, Four, width)                                         \
  struct Four {                                                                                  \
    __nv_##family##x4_storage_t __x;                                                             \
    Four() = default;                                                                            \
    template <class Pair>                                                                        \
    WARPSAN_HOST_DEVICE explicit Four(Pair low, Pair high)                                       \
        : __x(Two(low).__x | unsigned{Two(high).__x} << 2 * width) {}                            \
    WARPSAN_HOST_DEVICE explicit Four(double4 x) : Four(double2{x.x, x.y}, double2{x.z, x.w}) {} \
    WARPSAN_HOST_DEVICE explicit Four(float4 x) : Four(double4{x.x, x.y, x.z, x.w}) {}           \
    WARPSAN_HOST_DEVICE explicit operator float4() const {                                       \
      const auto low = static_cast<float2>(warpsan::device::from_bits<Two>(__x));                \
      const auto high = static_cast<float2>(warpsan::device::from_bits<Two>(__x >> 2 * width));  \
      return {low.x, low.y, high.x, high.y};                                                     \
    }                                                                                            \
  }
