// A part of define.h: the types themselves.
#ifdef WARPSAN_FORMAT

struct alignas(2) WARPSAN_ONE_RAW {
  unsigned short x;
};

struct alignas(4) WARPSAN_TWO_RAW {
  unsigned short x, y;
};

struct alignas(2) WARPSAN_ONE {
  WARPSAN_ONE() = default;
  WARPSAN_HOST_DEVICE constexpr WARPSAN_ONE(const WARPSAN_ONE_RAW& raw) : __x(raw.x) {}
  // A template, so that it loses to the copy assignment unless the object is volatile.
  template <int = 0>
  WARPSAN_HOST_DEVICE void operator=(const WARPSAN_ONE& other) volatile {
    __x = other.__x;
  }
  WARPSAN_HOST_DEVICE constexpr operator WARPSAN_ONE_RAW() const { return {__x}; }
  WARPSAN_HOST_DEVICE operator WARPSAN_ONE_RAW() const volatile { return {__x}; }

#ifdef WARPSAN_WITH_CONVERSIONS
#define WARPSAN_FROM(T, narrow) \
  WARPSAN_HOST_DEVICE WARPSAN_ONE(T value) : __x(narrow(value, WARPSAN_FORMAT, warpsan::Rounding::rn)) {}
#define WARPSAN_TO(T) \
  WARPSAN_HOST_DEVICE operator T() const { return warpsan::device::saturate<T>(operator float()); }
#define WARPSAN_INTEGER(T)                                 \
  WARPSAN_FROM(T, __warpsan_math_narrow_signed)            \
  WARPSAN_FROM(unsigned T, __warpsan_math_narrow_unsigned) \
  WARPSAN_TO(T)                                            \
  WARPSAN_TO(unsigned T)
  WARPSAN_FROM(float, __warpsan_math_narrow)
  WARPSAN_FROM(double, __warpsan_math_narrow)
  WARPSAN_INTEGER(short)
  WARPSAN_INTEGER(int)
  WARPSAN_INTEGER(long)
  WARPSAN_INTEGER(long long)
  WARPSAN_TO(char)
  WARPSAN_TO(signed char)
  WARPSAN_TO(unsigned char)
#undef WARPSAN_INTEGER
#undef WARPSAN_TO
#undef WARPSAN_FROM
  WARPSAN_HOST_DEVICE operator float() const { return __warpsan_math_widen(__x, WARPSAN_FORMAT); }
  WARPSAN_HOST_DEVICE constexpr operator bool() const { return (__x & 0x7fff) != 0; }

  // From the other 16-bit format.
  template <class Other, warpsan::Narrow = Other::__format>
  WARPSAN_HOST_DEVICE explicit WARPSAN_ONE(const Other& other) : WARPSAN_ONE(static_cast<float>(other)) {}
#endif

  static constexpr warpsan::Narrow __format = WARPSAN_FORMAT;

 protected:
  // libcu++ reaches this member by name.
  unsigned short __x;
};

struct alignas(4) WARPSAN_TWO {
  WARPSAN_ONE x, y;

  WARPSAN_TWO() = default;
  WARPSAN_HOST_DEVICE constexpr WARPSAN_TWO(const WARPSAN_ONE& low, const WARPSAN_ONE& high) : x(low), y(high) {}
  WARPSAN_HOST_DEVICE constexpr WARPSAN_TWO(const WARPSAN_TWO_RAW& raw)
      : x(WARPSAN_ONE_RAW{raw.x}), y(WARPSAN_ONE_RAW{raw.y}) {}
  WARPSAN_HOST_DEVICE operator WARPSAN_TWO_RAW() const { return __builtin_bit_cast(WARPSAN_TWO_RAW, *this); }
};

#endif
