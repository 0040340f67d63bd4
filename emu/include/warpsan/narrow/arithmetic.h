// A part of define.h: arithmetic, comparisons and mathematical functions.
//
// Each is computed in double precision. That has over twice the bits of either format, so that rounding a sum, product,
// quotient or root twice gives the same result as rounding it once.
#ifdef WARPSAN_FORMAT

#define WARPSAN_WIDE(a) static_cast<double>(WARPSAN_NAME(__, 2float)(a))
#define WARPSAN_NARROW WARPSAN_NAME(__double2, )

// These define the scalar function `one` by an expression in the widened operands x and y, and `two` for pairs.
#define WARPSAN_UNARY(one, two, expression)            \
  WARPSAN_HOST_DEVICE WARPSAN_ONE one(WARPSAN_ONE a) { \
    const double x = WARPSAN_WIDE(a);                  \
    return WARPSAN_NARROW(expression);                 \
  }                                                    \
  WARPSAN_HOST_DEVICE WARPSAN_TWO two(WARPSAN_TWO a) { return {one(a.x), one(a.y)}; }
#define WARPSAN_BINARY(one, two, expression)                          \
  WARPSAN_HOST_DEVICE WARPSAN_ONE one(WARPSAN_ONE a, WARPSAN_ONE b) { \
    const double x = WARPSAN_WIDE(a), y = WARPSAN_WIDE(b);            \
    return WARPSAN_NARROW(expression);                                \
  }                                                                   \
  WARPSAN_HOST_DEVICE WARPSAN_TWO two(WARPSAN_TWO a, WARPSAN_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }
// Here x is the fused result, already rounded.
#define WARPSAN_FUSED(suffix, expression)                                                               \
  WARPSAN_HOST_DEVICE WARPSAN_ONE __hfma##suffix(WARPSAN_ONE a, WARPSAN_ONE b, WARPSAN_ONE c) {         \
    using warpsan::device::to_bits;                                                                     \
    const double x = __warpsan_math_widen(                                                              \
        __warpsan_math_narrow_fma(to_bits(a), to_bits(b), to_bits(c), WARPSAN_FORMAT), WARPSAN_FORMAT); \
    return WARPSAN_NARROW(expression);                                                                  \
  }                                                                                                     \
  WARPSAN_HOST_DEVICE WARPSAN_TWO __hfma2##suffix(WARPSAN_TWO a, WARPSAN_TWO b, WARPSAN_TWO c) {        \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                              \
  }

#define WARPSAN_UNIT_CLAMP(x) warpsan::device::float_min(warpsan::device::float_max(x, 0.0), 1.0)
#define WARPSAN_OPERATION(name, op)                       \
  WARPSAN_BINARY(__h##name, __h##name##2, x op y)         \
  WARPSAN_BINARY(__h##name##_rn, __h##name##2_rn, x op y) \
  WARPSAN_BINARY(__h##name##_sat, __h##name##2_sat, WARPSAN_UNIT_CLAMP(x op y))
#define WARPSAN_EXTREME(name)                                                  \
  WARPSAN_BINARY(__h##name, __h##name##2, warpsan::device::float_##name(x, y)) \
  WARPSAN_BINARY(__h##name##_nan, __h##name##2_nan,                            \
                 warpsan::device::select(__builtin_isunordered(x, y), x + y, warpsan::device::float_##name(x, y)))
#define WARPSAN_FUNCTION(name, expression) WARPSAN_UNARY(h##name, h2##name, expression)

WARPSAN_OPERATION(add, +)
WARPSAN_OPERATION(sub, -)
WARPSAN_OPERATION(mul, *)
WARPSAN_BINARY(__hdiv, __h2div, x / y)
WARPSAN_EXTREME(min)
WARPSAN_EXTREME(max)
WARPSAN_FUSED(, x)
WARPSAN_FUSED(_sat, WARPSAN_UNIT_CLAMP(x))
WARPSAN_FUSED(_relu, warpsan::device::select(x <= 0, 0.0, x))
WARPSAN_UNARY(__hneg, __hneg2, -x)
WARPSAN_UNARY(__habs, __habs2, __builtin_fabs(x))
WARPSAN_FUNCTION(ceil, __builtin_ceil(x))
WARPSAN_FUNCTION(floor, __builtin_floor(x))
WARPSAN_FUNCTION(rint, __builtin_rint(x))
WARPSAN_FUNCTION(trunc, __builtin_trunc(x))
WARPSAN_FUNCTION(rcp, 1 / x)
WARPSAN_FUNCTION(sqrt, __builtin_sqrt(x))
WARPSAN_FUNCTION(rsqrt, 1 / __builtin_sqrt(x))
WARPSAN_FUNCTION(sin, __builtin_sin(x))
WARPSAN_FUNCTION(cos, __builtin_cos(x))
WARPSAN_FUNCTION(tanh, __builtin_tanh(x))
WARPSAN_FUNCTION(tanh_approx, __builtin_tanh(x))
WARPSAN_FUNCTION(exp, __builtin_exp(x))
WARPSAN_FUNCTION(exp2, __builtin_exp2(x))
WARPSAN_FUNCTION(exp10, __builtin_exp10(x))
WARPSAN_FUNCTION(log, __builtin_log(x))
WARPSAN_FUNCTION(log2, __builtin_log2(x))
WARPSAN_FUNCTION(log10, __builtin_log10(x))

// a * b + c, with each pair taken as a complex number.
WARPSAN_HOST_DEVICE WARPSAN_TWO __hcmadd(WARPSAN_TWO a, WARPSAN_TWO b, WARPSAN_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define WARPSAN_COMPARISON(name, expression)                                           \
  WARPSAN_HOST_DEVICE bool __h##name(WARPSAN_ONE a, WARPSAN_ONE b) {                   \
    const double x = WARPSAN_WIDE(a), y = WARPSAN_WIDE(b);                             \
    return expression;                                                                 \
  }                                                                                    \
  WARPSAN_HOST_DEVICE WARPSAN_TWO __h##name##2(WARPSAN_TWO a, WARPSAN_TWO b) {         \
    return {WARPSAN_NARROW(__h##name(a.x, b.x)), WARPSAN_NARROW(__h##name(a.y, b.y))}; \
  }                                                                                    \
  WARPSAN_HOST_DEVICE unsigned __h##name##2_mask(WARPSAN_TWO a, WARPSAN_TWO b) {       \
    return __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U;          \
  }                                                                                    \
  WARPSAN_HOST_DEVICE bool __hb##name##2(WARPSAN_TWO a, WARPSAN_TWO b) { return __h##name##2_mask(a, b) == ~0U; }
// The forms that end in `u` are true of a NaN, and the others false.
#define WARPSAN_COMPARISONS(name, op)                               \
  WARPSAN_COMPARISON(name, (x op y) & !__builtin_isunordered(x, y)) \
  WARPSAN_COMPARISON(name##u, (x op y) | __builtin_isunordered(x, y))

WARPSAN_COMPARISONS(eq, ==)
WARPSAN_COMPARISONS(ne, !=)
WARPSAN_COMPARISONS(lt, <)
WARPSAN_COMPARISONS(le, <=)
WARPSAN_COMPARISONS(gt, >)
WARPSAN_COMPARISONS(ge, >=)

WARPSAN_HOST_DEVICE bool __hisnan(WARPSAN_ONE a) { return __hneu(a, a); }
WARPSAN_HOST_DEVICE WARPSAN_TWO __hisnan2(WARPSAN_TWO a) { return __hneu2(a, a); }
WARPSAN_HOST_DEVICE int __hisinf(WARPSAN_ONE a) {
  return (WARPSAN_WIDE(a) == __builtin_inf()) - (WARPSAN_WIDE(a) == -__builtin_inf());
}

#define WARPSAN_OPERATOR(T, op, function)                                              \
  WARPSAN_HOST_DEVICE T operator op(const T& a, const T& b) { return function(a, b); } \
  WARPSAN_HOST_DEVICE T& operator op##=(T & a, const T & b) { return a = function(a, b); }
#define WARPSAN_STEP(T, op, unit)                                         \
  WARPSAN_HOST_DEVICE T& operator op##op(T & a) { return a op## = unit; } \
  WARPSAN_HOST_DEVICE T operator op##op(T& a, int) {                      \
    const T before = a;                                                   \
    a op## = unit;                                                        \
    return before;                                                        \
  }
#define WARPSAN_RELATION(T, op, function) \
  WARPSAN_HOST_DEVICE bool operator op(const T& a, const T& b) { return function(a, b); }
// `b` and `n` are what the names of a pair's functions add.
#define WARPSAN_OPERATORS(T, b, n, divide, unit)            \
  WARPSAN_OPERATOR(T, +, __hadd##n)                         \
  WARPSAN_OPERATOR(T, -, __hsub##n)                         \
  WARPSAN_OPERATOR(T, *, __hmul##n)                         \
  WARPSAN_OPERATOR(T, /, divide)                            \
  WARPSAN_STEP(T, +, unit)                                  \
  WARPSAN_STEP(T, -, unit)                                  \
  WARPSAN_RELATION(T, ==, __h##b##eq##n)                    \
  WARPSAN_RELATION(T, !=, __h##b##neu##n)                   \
  WARPSAN_RELATION(T, <, __h##b##lt##n)                     \
  WARPSAN_RELATION(T, <=, __h##b##le##n)                    \
  WARPSAN_RELATION(T, >, __h##b##gt##n)                     \
  WARPSAN_RELATION(T, >=, __h##b##ge##n)                    \
  WARPSAN_HOST_DEVICE T operator+(const T& a) { return a; } \
  WARPSAN_HOST_DEVICE T operator-(const T& a) { return __hneg##n(a); }

#ifdef WARPSAN_WITH_ONE_OPERATORS
WARPSAN_OPERATORS(WARPSAN_ONE, , , __hdiv, WARPSAN_NARROW(1))
#endif
#ifdef WARPSAN_WITH_TWO_OPERATORS
WARPSAN_OPERATORS(WARPSAN_TWO, b, 2, __h2div, WARPSAN_DUPLICATE(WARPSAN_NARROW(1)))
#endif

#undef WARPSAN_OPERATORS
#undef WARPSAN_RELATION
#undef WARPSAN_STEP
#undef WARPSAN_OPERATOR
#undef WARPSAN_COMPARISONS
#undef WARPSAN_COMPARISON
#undef WARPSAN_FUNCTION
#undef WARPSAN_EXTREME
#undef WARPSAN_OPERATION
#undef WARPSAN_UNIT_CLAMP
#undef WARPSAN_FUSED
#undef WARPSAN_BINARY
#undef WARPSAN_UNARY
#undef WARPSAN_NARROW
#undef WARPSAN_WIDE
#endif
