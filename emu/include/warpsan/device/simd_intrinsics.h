// Intrinsics on the four bytes or two half-words of a word, and the three-way minima and maxima (DPX).
#pragma once

#include <warpsan/device/common.h>

namespace warpsan {
namespace device {

// A word's elements as ints, wide enough that no operation here overflows. A comparison gives -1 or 0 in each.
using Elements = int __attribute__((ext_vector_type(4)));

template <int count>
struct Packed {
  static constexpr int width = 32 / count;
  static constexpr int ones = (1 << width) - 1;
  static constexpr int sign = 1 << (width - 1);

  static WARPSAN_DEVICE Elements as_unsigned(unsigned word) {
    const Elements spread = static_cast<int>(word);
    if (count == 2) return spread >> Elements{0, 16, 0, 0} & Elements{ones, ones, 0, 0};
    return spread >> Elements{0, 8, 16, 24} & ones;
  }
  static WARPSAN_DEVICE Elements as_signed(unsigned word) { return (as_unsigned(word) ^ sign) - sign; }

  static WARPSAN_DEVICE unsigned wrap(Elements x) {
    const Elements placed =
        count == 2 ? (x & Elements{ones, ones, 0, 0}) << Elements{0, 16, 0, 0} : (x & ones) << Elements{0, 8, 16, 24};
    return __builtin_reduce_or(placed);
  }
  static WARPSAN_DEVICE unsigned clamp(Elements x, Elements low, Elements high) {
    return wrap(__builtin_elementwise_min(__builtin_elementwise_max(x, low), high));
  }
  static WARPSAN_DEVICE unsigned clamp_signed(Elements x) { return clamp(x, -sign, sign - 1); }
  static WARPSAN_DEVICE unsigned clamp_unsigned(Elements x) { return clamp(x, 0, ones); }
  static WARPSAN_DEVICE unsigned sum(Elements x) { return __builtin_reduce_add(x); }
};

}  // namespace device
}  // namespace warpsan

// `expression` computes on the unpacked operands `a` and `b`, and `pack` makes a word of it.
#define WARPSAN_SIMD1(name, count, unpack, pack, expression)  \
  WARPSAN_DEVICE unsigned __v##name##count(unsigned x) {      \
    const auto a = warpsan::device::Packed<count>::unpack(x); \
    return warpsan::device::Packed<count>::pack(expression);  \
  }
#define WARPSAN_SIMD2(name, count, unpack, pack, expression)         \
  WARPSAN_DEVICE unsigned __v##name##count(unsigned x, unsigned y) { \
    using Word = warpsan::device::Packed<count>;                     \
    const auto a = Word::unpack(x), b = Word::unpack(y);             \
    return Word::pack(expression);                                   \
  }
#define WARPSAN_COMPARE(name, count, unpack, op)        \
  WARPSAN_SIMD2(cmp##name, count, unpack, wrap, a op b) \
  WARPSAN_SIMD2(set##name, count, unpack, wrap, -(a op b))
#define WARPSAN_BY_SIGN(s, saturating, count, kind)                                   \
  WARPSAN_SIMD2(add##saturating, count, as_##kind, clamp_##kind, a + b)               \
  WARPSAN_SIMD2(sub##saturating, count, as_##kind, clamp_##kind, a - b)               \
  WARPSAN_SIMD2(absdiff##s, count, as_##kind, wrap, __builtin_elementwise_abs(a - b)) \
  WARPSAN_SIMD2(sad##s, count, as_##kind, sum, __builtin_elementwise_abs(a - b))      \
  WARPSAN_SIMD2(min##s, count, as_##kind, wrap, __builtin_elementwise_min(a, b))      \
  WARPSAN_SIMD2(max##s, count, as_##kind, wrap, __builtin_elementwise_max(a, b))      \
  WARPSAN_SIMD2(avg##s, count, as_##kind, wrap, (a + b + 1 + (a + b < 0)) >> 1)       \
  WARPSAN_COMPARE(lt##s, count, as_##kind, <)                                         \
  WARPSAN_COMPARE(le##s, count, as_##kind, <=)                                        \
  WARPSAN_COMPARE(gt##s, count, as_##kind, >)                                         \
  WARPSAN_COMPARE(ge##s, count, as_##kind, >=)
#define WARPSAN_SIMD(count)                                                          \
  WARPSAN_SIMD1(abs, count, as_signed, wrap, __builtin_elementwise_abs(a))           \
  WARPSAN_SIMD1(absss, count, as_signed, clamp_signed, __builtin_elementwise_abs(a)) \
  WARPSAN_SIMD1(neg, count, as_signed, wrap, -a)                                     \
  WARPSAN_SIMD1(negss, count, as_signed, clamp_signed, -a)                           \
  WARPSAN_SIMD2(add, count, as_unsigned, wrap, a + b)                                \
  WARPSAN_SIMD2(sub, count, as_unsigned, wrap, a - b)                                \
  WARPSAN_SIMD2(haddu, count, as_unsigned, wrap, (a + b) >> 1)                       \
  WARPSAN_COMPARE(eq, count, as_unsigned, ==)                                        \
  WARPSAN_COMPARE(ne, count, as_unsigned, !=)                                        \
  WARPSAN_BY_SIGN(s, ss, count, signed)                                              \
  WARPSAN_BY_SIGN(u, us, count, unsigned)

WARPSAN_SIMD(2)
WARPSAN_SIMD(4)

#undef WARPSAN_SIMD
#undef WARPSAN_BY_SIGN
#undef WARPSAN_COMPARE
#undef WARPSAN_SIMD2
#undef WARPSAN_SIMD1

// `extreme` is min or max; `pick` and `larger` are that operation and max on operands of type T, and `add` their sum.
#define WARPSAN_DPX(extreme, type, T, pick, add)                                          \
  WARPSAN_DEVICE T __vi##extreme##3_##type(T a, T b, T c) { return pick(pick(a, b), c); } \
  WARPSAN_DEVICE T __viadd##extreme##_##type(T a, T b, T c) { return pick(static_cast<T>(add(a, b)), c); }
#define WARPSAN_DPX_RELU(extreme, type, T, pick, larger)                                     \
  WARPSAN_DEVICE T __vi##extreme##_##type##_relu(T a, T b) { return larger(pick(a, b), 0); } \
  WARPSAN_DEVICE T __vi##extreme##3_##type##_relu(T a, T b, T c) {                           \
    return larger(__vi##extreme##3_##type(a, b, c), 0);                                      \
  }                                                                                          \
  WARPSAN_DEVICE T __viadd##extreme##_##type##_relu(T a, T b, T c) {                         \
    return larger(__viadd##extreme##_##type(a, b, c), 0);                                    \
  }
#define WARPSAN_DPX_WORD(extreme, type, T)                                             \
  WARPSAN_DPX(extreme, type, T, __builtin_elementwise_##extreme, WARPSAN_WRAPPING_ADD) \
  WARPSAN_DEVICE T __vib##extreme##_##type(T a, T b, bool* first) {                    \
    *first = __builtin_elementwise_##extreme(a, b) == a;                               \
    return __builtin_elementwise_##extreme(a, b);                                      \
  }
#define WARPSAN_DPX_HALVES(extreme, s)                                                                            \
  WARPSAN_DPX(extreme, s##16x2, unsigned, __v##extreme##s##2, __vadd2)                                            \
  WARPSAN_DEVICE unsigned __vib##extreme##_##s##16x2(unsigned a, unsigned b, bool* first_high, bool* first_low) { \
    const unsigned picked = __v##extreme##s##2(a, b);                                                             \
    *first_high = (picked ^ a) >> 16 == 0;                                                                        \
    *first_low = (picked ^ a) << 16 == 0;                                                                         \
    return picked;                                                                                                \
  }
#define WARPSAN_WRAPPING_ADD(a, b) (static_cast<unsigned>(a) + (b))
#define WARPSAN_DPX_ALL(extreme)                                                                  \
  WARPSAN_DPX_WORD(extreme, s32, int)                                                             \
  WARPSAN_DPX_WORD(extreme, u32, unsigned)                                                        \
  WARPSAN_DPX_HALVES(extreme, s)                                                                  \
  WARPSAN_DPX_HALVES(extreme, u)                                                                  \
  WARPSAN_DPX_RELU(extreme, s32, int, __builtin_elementwise_##extreme, __builtin_elementwise_max) \
  WARPSAN_DPX_RELU(extreme, s16x2, unsigned, __v##extreme##s2, __vmaxs2)

WARPSAN_DPX_ALL(min)
WARPSAN_DPX_ALL(max)

#undef WARPSAN_DPX_ALL
#undef WARPSAN_WRAPPING_ADD
#undef WARPSAN_DPX_HALVES
#undef WARPSAN_DPX_WORD
#undef WARPSAN_DPX_RELU
#undef WARPSAN_DPX
