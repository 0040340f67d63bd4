// Integer intrinsics on whole words. None of them branches on its operands.
#pragma once

#include <vector_types.h>
#include <warpsan/device/common.h>

WARPSAN_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
WARPSAN_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
WARPSAN_DEVICE int __clz(int x) { return __builtin_clzg(static_cast<unsigned>(x), 32); }
WARPSAN_DEVICE int __clzll(long long x) { return __builtin_clzg(static_cast<unsigned long long>(x), 64); }
WARPSAN_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
WARPSAN_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
WARPSAN_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
WARPSAN_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
WARPSAN_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
WARPSAN_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
WARPSAN_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

// The position of the offset-th set bit, counting from `base` upwards or, for a negative offset, downwards.
WARPSAN_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  using warpsan::device::select;
  unsigned found = select((offset == 0) & (mask >> (base & 31) & 1), base, ~0U);
  for (unsigned bit = 0; bit < 32; ++bit) {
    const int above = __popc(mask & (~0U << (base & 31)) & (~0U >> (31 - bit)));
    const int below = __popc(mask & (~0U << bit) & (~0U >> (31 - (base & 31))));
    const bool counted = (offset != 0) & (select(offset > 0, above, -below) == offset);
    found = select(counted & (mask >> bit & 1), bit, found);
  }
  return found;
}

WARPSAN_DEVICE int __mulhi(int x, int y) { return static_cast<int>(static_cast<long long>(x) * y >> 32); }
WARPSAN_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return static_cast<unsigned long long>(x) * y >> 32; }
WARPSAN_DEVICE long long __mul64hi(long long x, long long y) {
  return static_cast<long long>(static_cast<__int128>(x) * y >> 64);
}
WARPSAN_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned __int128>(x) * y >> 64;
}
WARPSAN_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
WARPSAN_DEVICE int __mul24(int x, int y) {
  return static_cast<int>(static_cast<long long>(x << 8 >> 8) * (y << 8 >> 8));
}

WARPSAN_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
WARPSAN_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
WARPSAN_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
WARPSAN_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
WARPSAN_DEVICE unsigned __sad(int x, int y, unsigned z) {
  return z + __builtin_elementwise_max(x, y) - __builtin_elementwise_min(x, y);
}
WARPSAN_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned z) {
  return z + __builtin_elementwise_max(x, y) - __builtin_elementwise_min(x, y);
}

namespace warpsan {
namespace device {
WARPSAN_DEVICE unsigned long long join(unsigned low, unsigned high) {
  return static_cast<unsigned long long>(high) << 32 | low;
}
}  // namespace device
}  // namespace warpsan

WARPSAN_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return warpsan::device::join(low, high) << __builtin_elementwise_min(shift, 32U) >> 32;
}
WARPSAN_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return warpsan::device::join(low, high) >> __builtin_elementwise_min(shift, 32U);
}
WARPSAN_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
WARPSAN_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

WARPSAN_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  const unsigned long long bytes = warpsan::device::join(x, y);
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

// Sums wrap, so they are taken as unsigned.
#define WARPSAN_DOT_PRODUCTS(T, Bytes, Shorts)                                                                    \
  WARPSAN_DEVICE T __dp4a(Bytes a, Bytes b, T c) {                                                                \
    return static_cast<unsigned>(c) + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                              \
  }                                                                                                               \
  WARPSAN_DEVICE T __dp2a_lo(Shorts a, Bytes b, T c) { return static_cast<unsigned>(c) + a.x * b.x + a.y * b.y; } \
  WARPSAN_DEVICE T __dp2a_hi(Shorts a, Bytes b, T c) { return static_cast<unsigned>(c) + a.x * b.z + a.y * b.w; } \
  WARPSAN_PACKED(__dp4a, T, Bytes, Bytes)                                                                         \
  WARPSAN_PACKED(__dp2a_lo, T, Shorts, Bytes)                                                                     \
  WARPSAN_PACKED(__dp2a_hi, T, Shorts, Bytes)
#define WARPSAN_PACKED(name, T, A, B) \
  WARPSAN_DEVICE T name(T a, T b, T c) { return name(__builtin_bit_cast(A, a), __builtin_bit_cast(B, b), c); }

WARPSAN_DOT_PRODUCTS(int, char4, short2)
WARPSAN_DOT_PRODUCTS(unsigned, uchar4, ushort2)

#undef WARPSAN_PACKED
#undef WARPSAN_DOT_PRODUCTS
