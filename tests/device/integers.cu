// Integer intrinsics and atomics on edge values.
#include "record.cuh"

__device__ unsigned words[] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x80ff017f, 0x00800021};
__device__ unsigned few_words[] = {0, 0x7fff8001, 0x80000000, 0xffffffff, 0x1234c5a3};
__device__ unsigned long long longs[] = {0, 1, ~0ULL, 1ULL << 63, ~0ULL >> 1, 0x123456789abcdef0, 1ULL << 32};

#define SIMD1(name) EXACT(__v##name##2(a)), EXACT(__v##name##4(a))
#define SIMD2(name) EXACT(__v##name##2(a, b)), EXACT(__v##name##4(a, b))
#define BY_SIGN(name) SIMD2(name##s), SIMD2(name##u)

__global__ void one_operand(Row* row) {
  const unsigned a = operand(words, 0);
  const unsigned long long x = operand(longs, 0);
  EXACT(a), EXACT(x);
  EXACT(__popc(a)), EXACT(__clz(a)), EXACT(__ffs(a)), EXACT(__brev(a)), EXACT(abs(int(a)));
  EXACT(__popcll(x)), EXACT(__clzll(x)), EXACT(__ffsll(x)), EXACT(__brevll(x)), EXACT(llabs(x));
  SIMD1(abs), SIMD1(absss), SIMD1(neg), SIMD1(negss);
}

__global__ void two_operands(Row* row) {
  const unsigned a = operand(words, 0), b = operand(words, 1);
  const unsigned long long x = operand(longs, 0), y = operand(longs, 1);
  const int i = a, j = b;
  EXACT(a), EXACT(b), EXACT(x), EXACT(y);
  EXACT(__mulhi(i, j)), EXACT(__umulhi(a, b)), EXACT(__mul24(i, j)), EXACT(__umul24(a, b));
  EXACT(__mul64hi(x, y)), EXACT(__umul64hi(x, y));
  EXACT(__hadd(i, j)), EXACT(__rhadd(i, j)), EXACT(__uhadd(a, b)), EXACT(__urhadd(a, b));
  EXACT(min(i, j)), EXACT(min(i, b)), EXACT(max(a, j)), EXACT(llmin(x, y)), EXACT(ullmax(x, y));
  SIMD2(add), SIMD2(sub), SIMD2(addss), SIMD2(addus), SIMD2(subss), SIMD2(subus), SIMD2(haddu);
  SIMD2(cmpeq), SIMD2(cmpne), SIMD2(seteq), SIMD2(setne);
  BY_SIGN(absdiff), BY_SIGN(avg), BY_SIGN(sad), BY_SIGN(min), BY_SIGN(max);
  BY_SIGN(cmplt), BY_SIGN(cmple), BY_SIGN(cmpgt), BY_SIGN(cmpge), BY_SIGN(setlt), BY_SIGN(setge);
  bool high, low;
  EXACT(__vibmax_s16x2(a, b, &high, &low)), EXACT(high), EXACT(low);
  EXACT(__vibmin_u32(a, b, &low)), EXACT(low), EXACT(__vimin_s16x2_relu(a, b));
}

__global__ void three_operands(Row* row) {
  const unsigned a = operand(few_words, 0), b = operand(few_words, 1), c = operand(few_words, 2);
  const int i = a, j = b, k = c;
  EXACT(a), EXACT(b), EXACT(c);
  EXACT(__sad(i, j, c)), EXACT(__usad(a, b, c)), EXACT(__byte_perm(a, b, c));
  EXACT(__funnelshift_l(a, b, c)), EXACT(__funnelshift_lc(a, b, c));
  EXACT(__funnelshift_r(a, b, c)), EXACT(__funnelshift_rc(a, b, c));
  EXACT(__dp4a(i, j, k)), EXACT(__dp4a(a, b, c)), EXACT(__dp2a_lo(i, j, k)), EXACT(__dp2a_hi(a, b, c));
  EXACT(__fns(a, b % 32, int(threadIdx.x / 25) * 2 - 4)), EXACT(__fns(a, b % 32, threadIdx.x / 25 % 2 ? 1 : -1));
  EXACT(__vimax3_s32(i, j, k)), EXACT(__vimin3_u16x2(a, b, c)), EXACT(__vimax3_s16x2_relu(a, b, c));
  EXACT(__viaddmin_u32(a, b, c)), EXACT(__viaddmax_s16x2(a, b, c)), EXACT(__viaddmin_s32_relu(i / 2, j / 2, k));
}

template <class T>
__device__ T* cell(T value) {
  __shared__ unsigned long long cells[max_threads];
  T* own = reinterpret_cast<T*>(&cells[threadIdx.x]);
  *own = value;
  return own;
}

// Records what the operation leaves in memory, or -1 if it returns anything but the old value.
#define AFTER(T, start, ...)                                            \
  {                                                                     \
    T* p = cell<T>(start);                                              \
    const T old = __VA_ARGS__;                                          \
    record(row, #T " " #__VA_ARGS__, 0, old == T(start) ? *p : T(-1));  \
  }

__global__ void atomics(Row* row) {
  using ll = long long;
  using ull = unsigned long long;
  const unsigned a = operand(words, 0), b = operand(words, 1);
  const ull x = operand(longs, 0), y = operand(longs, 1);
  EXACT(a), EXACT(b), EXACT(x), EXACT(y);
  AFTER(int, a, atomicAdd(p, b)) AFTER(int, a, atomicSub(p, b)) AFTER(int, a, atomicExch_system(p, b))
  AFTER(int, a, atomicMin_block(p, b)) AFTER(int, a, atomicMax(p, b))
  AFTER(unsigned, a, atomicMin(p, b)) AFTER(unsigned, a, atomicMax_block(p, b))
  AFTER(unsigned, a, atomicInc(p, b)) AFTER(unsigned, a, atomicDec(p, b)) AFTER(unsigned, a, atomicCAS(p, b, 7))
  AFTER(unsigned, a, atomicAnd(p, b)) AFTER(unsigned, a, atomicOr(p, b)) AFTER(unsigned, a, atomicXor(p, b))
  AFTER(ll, x, atomicMin(p, y)) AFTER(ull, x, atomicMax(p, y)) AFTER(ull, x, atomicAdd(p, y))
  AFTER(ushort, a, atomicCAS(p, ushort(b), ushort(7)))
  AFTER(float, int(a), atomicAdd(p, float(b))) AFTER(double, ll(x), atomicAdd(p, double(y)))
}

int main() {
  RUN(one_operand, 7);
  RUN(two_operands, 7 * 7);
  RUN(three_operands, 5 * 5 * 5);
  RUN(atomics, 7 * 7);
}
