// A part of define.h: conversions, and the functions that make and take apart pairs.
#ifdef WARPSAN_FORMAT

WARPSAN_HOST_DEVICE unsigned short WARPSAN_NAME(__, _as_ushort)(WARPSAN_ONE a) { return warpsan::device::to_bits(a); }
WARPSAN_HOST_DEVICE short WARPSAN_NAME(__, _as_short)(WARPSAN_ONE a) { return __builtin_bit_cast(short, a); }
WARPSAN_HOST_DEVICE WARPSAN_ONE WARPSAN_NAME(__ushort_as_, )(unsigned short bits) { return WARPSAN_ONE_RAW{bits}; }
WARPSAN_HOST_DEVICE WARPSAN_ONE WARPSAN_NAME(__short_as_, )(short bits) {
  return __builtin_bit_cast(WARPSAN_ONE, bits);
}

WARPSAN_HOST_DEVICE float WARPSAN_NAME(__, 2float)(WARPSAN_ONE a) {
  return __warpsan_math_widen(warpsan::device::to_bits(a), WARPSAN_FORMAT);
}

#define WARPSAN_FROM(name, T, narrow, mode)                                                                 \
  WARPSAN_HOST_DEVICE WARPSAN_ONE name(T value) {                                                           \
    return warpsan::device::from_bits<WARPSAN_ONE>(narrow(value, WARPSAN_FORMAT, warpsan::Rounding::mode)); \
  }
#define WARPSAN_TO(name, T, to_whole)                                           \
  WARPSAN_HOST_DEVICE T name(WARPSAN_ONE a) {                                   \
    return warpsan::device::saturate<T>(to_whole(WARPSAN_NAME(__, 2float)(a))); \
  }
#define WARPSAN_INTEGER(word, T, mode, to_whole)                                                      \
  WARPSAN_FROM(WARPSAN_NAME(__##word##2, _##mode), T, __warpsan_math_narrow_signed, mode)             \
  WARPSAN_FROM(WARPSAN_NAME(__u##word##2, _##mode), unsigned T, __warpsan_math_narrow_unsigned, mode) \
  WARPSAN_TO(WARPSAN_NAME(__, 2##word##_##mode), T, to_whole)                                         \
  WARPSAN_TO(WARPSAN_NAME(__, 2u##word##_##mode), unsigned T, to_whole)
#define WARPSAN_MODE(mode, to_whole)                                                \
  WARPSAN_FROM(WARPSAN_NAME(__float2, _##mode), float, __warpsan_math_narrow, mode) \
  WARPSAN_INTEGER(short, short, mode, to_whole)                                     \
  WARPSAN_INTEGER(int, int, mode, to_whole)                                         \
  WARPSAN_INTEGER(ll, long long, mode, to_whole)

WARPSAN_FROM(WARPSAN_NAME(__float2, ), float, __warpsan_math_narrow, rn)
WARPSAN_FROM(WARPSAN_NAME(__double2, ), double, __warpsan_math_narrow, rn)
WARPSAN_TO(WARPSAN_NAME(__, 2char_rz), signed char, __builtin_truncf)
WARPSAN_TO(WARPSAN_NAME(__, 2uchar_rz), unsigned char, __builtin_truncf)
WARPSAN_MODE(rn, __builtin_rintf)
WARPSAN_MODE(rz, __builtin_truncf)
WARPSAN_MODE(ru, __builtin_ceilf)
WARPSAN_MODE(rd, __builtin_floorf)

#undef WARPSAN_MODE
#undef WARPSAN_INTEGER
#undef WARPSAN_TO
#undef WARPSAN_FROM

WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(make_, 2)(WARPSAN_ONE low, WARPSAN_ONE high) { return {low, high}; }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__halves2, 2)(WARPSAN_ONE low, WARPSAN_ONE high) { return {low, high}; }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_DUPLICATE(WARPSAN_ONE a) { return {a, a}; }
WARPSAN_HOST_DEVICE WARPSAN_ONE WARPSAN_NAME(__low2, )(WARPSAN_TWO a) { return a.x; }
WARPSAN_HOST_DEVICE WARPSAN_ONE WARPSAN_NAME(__high2, )(WARPSAN_TWO a) { return a.y; }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__low2, 2)(WARPSAN_TWO a) { return {a.x, a.x}; }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__high2, 2)(WARPSAN_TWO a) { return {a.y, a.y}; }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__lows2, 2)(WARPSAN_TWO a, WARPSAN_TWO b) { return {a.x, b.x}; }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__highs2, 2)(WARPSAN_TWO a, WARPSAN_TWO b) { return {a.y, b.y}; }
WARPSAN_HOST_DEVICE WARPSAN_TWO __lowhigh2highlow(WARPSAN_TWO a) { return {a.y, a.x}; }

WARPSAN_HOST_DEVICE float __low2float(WARPSAN_TWO a) { return WARPSAN_NAME(__, 2float)(a.x); }
WARPSAN_HOST_DEVICE float __high2float(WARPSAN_TWO a) { return WARPSAN_NAME(__, 2float)(a.y); }
WARPSAN_HOST_DEVICE float2 WARPSAN_NAME(__, 22float2)(WARPSAN_TWO a) { return {__low2float(a), __high2float(a)}; }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__floats2, 2_rn)(float low, float high) {
  return {WARPSAN_NAME(__float2, )(low), WARPSAN_NAME(__float2, )(high)};
}
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__float2, 2_rn)(float a) { return WARPSAN_NAME(__floats2, 2_rn)(a, a); }
WARPSAN_HOST_DEVICE WARPSAN_TWO WARPSAN_NAME(__float22, 2_rn)(float2 a) {
  return WARPSAN_NAME(__floats2, 2_rn)(a.x, a.y);
}

#endif
