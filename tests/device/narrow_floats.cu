// Half and bfloat16 on edge values.
#include <cuda_fp8.h>

#include "edge_values.cuh"
#include "record.cuh"

// Zeros, the smallest subnormal, two ordinary values, the largest finite value, infinity and NaN.
__device__ unsigned short half_bits[] = {0, 0x8000, 1, 0x2e66, 0xc200, 0x7bff, 0x7c00, 0xfe01};
__device__ unsigned short bfloat16_bits[] = {0, 0x8000, 1, 0x3dcd, 0xc040, 0x7f7f, 0x7f80, 0xffc1};

template <class T>
__device__ T narrow_operand(int position) {
  const unsigned short bits = operand(std::is_same_v<T, __half> ? half_bits : bfloat16_bits, position);
  if constexpr (std::is_same_v<T, __half>) {
    return __ushort_as_half(bits);
  } else {
    return __ushort_as_bfloat16(bits);
  }
}

#define CONVERSIONS(name)                                                                                        \
  __global__ void name##_conversions(Row* row) {                                                                 \
    const float a = operand(floats, 0);                                                                          \
    const double x = operand(doubles, 0);                                                                        \
    const long long n = operand(integers, 0);                                                                    \
    const auto h = __float2##name(a);                                                                            \
    EXACT(a), EXACT(x), EXACT(n), EXACT(h), EXACT(__##name##2float(h)), EXACT(__double2##name(x));               \
    IN_EACH_MODE(__float2##name, a), IN_EACH_MODE(__int2##name, n), IN_EACH_MODE(__uint2##name, n);              \
    IN_EACH_MODE(__short2##name, n), IN_EACH_MODE(__ll2##name, n), IN_EACH_MODE(__ull2##name, n);                \
    IN_EACH_MODE(__##name##2int, h), IN_EACH_MODE(__##name##2uint, h), IN_EACH_MODE(__##name##2short, h);        \
    IN_EACH_MODE(__##name##2ushort, h), IN_EACH_MODE(__##name##2ll, h), IN_EACH_MODE(__##name##2ull, h);         \
    EXACT(__##name##2char_rz(h)), EXACT(__##name##2uchar_rz(h)), EXACT(int(h)), EXACT(bool(h));                  \
    EXACT(__floats2##name##2_rn(a, 1)), EXACT(__lowhigh2highlow(__floats2##name##2_rn(a, 1)));                   \
  }
CONVERSIONS(half)
CONVERSIONS(bfloat16)

template <class T>
__global__ void one_operand(Row* row) {
  T a = operand(floats, 0);
  EXACT(a), EXACT(__hneg(a)), EXACT(__habs(a)), EXACT(__hisnan(a)), EXACT(__hisinf(a));
  EXACT(hceil(a)), EXACT(hfloor(a)), EXACT(htrunc(a)), EXACT(hrint(a));
  WITHIN(1, hsqrt(a)), WITHIN(1, hrsqrt(a)), WITHIN(1, hrcp(a)), WITHIN(1, hsin(a)), WITHIN(1, hcos(a));
  WITHIN(1, hexp(a)), WITHIN(1, hexp2(a)), WITHIN(1, hexp10(a)), WITHIN(1, htanh(a));
  WITHIN(1, hlog(a)), WITHIN(1, hlog2(a)), WITHIN(1, hlog10(a));
  EXACT(++a);
}

template <class T, class Pair>
__global__ void two_operands(Row* row) {
  const T a = narrow_operand<T>(0), b = narrow_operand<T>(1), c = -0.3f;
  const Pair p(a, b), q(b, c);
  EXACT(a), EXACT(b), EXACT(a + b), EXACT(a - b), EXACT(a * b), EXACT(a / b);
  EXACT(__hadd_sat(a, b)), EXACT(__hmul_sat(a, b)), EXACT(__hmin(a, b)), EXACT(__hmax(a, b)), EXACT(__hmax_nan(a, b));
  EXACT(__hfma(a, b, c)), EXACT(__hfma(a, c, b)), EXACT(__hfma_sat(a, c, b)), EXACT(__hfma_relu(a, c, b));
  EXACT(a == b), EXACT(a != b), EXACT(a < b), EXACT(a >= b), EXACT(__hne(a, b)), EXACT(__hleu(a, b));
  EXACT(__hsub2(p, q)), EXACT(__hfma2(p, q, q)), EXACT(__hcmadd(p, q, q)), EXACT(__hmin2(p, q));
  EXACT(__hlt2(p, q)), EXACT(__hgtu2_mask(p, q)), EXACT(__hble2(p, q)), EXACT(p != q), EXACT(__hisnan2(p));
  EXACT(__shfl_xor_sync(~0U, p, 1));

  __shared__ Pair sums[pair_count];
  sums[threadIdx.x] = p;
  atomicAdd(&sums[threadIdx.x], q);
  atomicAdd(&sums[threadIdx.x].y, c);
  EXACT(sums[threadIdx.x].x), EXACT(sums[threadIdx.x].y);
}

template <class One, class Two, class Four, __nv_fp8_interpretation_t format>
__global__ void eight_bits(Row* row) {
  const float a = operand(floats, 0), b = threadIdx.x * threadIdx.x * 0.37f, tiny = threadIdx.x * 0x1p-11f;
  EXACT(One(a).__x), EXACT(float(One(operand(doubles, 0)))), EXACT(One(b).__x), EXACT(One(tiny).__x);
  EXACT(One(tiny / 128).__x), EXACT(One(int(threadIdx.x)).__x), EXACT(One(__half(b)).__x);
  EXACT(__nv_cvt_float_to_fp8(b, __NV_NOSAT, format));
  EXACT(Two(float2{a, b}).__x), EXACT(Four(float4{a, b, tiny, -b}).__x), EXACT(float4(Four(float4{0, 0, 0, b})).w);
  One each;
  each.__x = threadIdx.x;
  EXACT(float(each)), EXACT(__nv_bfloat16(each)), EXACT(int(each)), EXACT(bool(each));
}

int main() {
  print_rows("e4m3", eight_bits<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3>, 256);
  print_rows("e5m2", eight_bits<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2>, 256);
  RUN(half_conversions, edge_count);
  RUN(bfloat16_conversions, edge_count);
  RUN(one_operand<__half>, edge_count);
  RUN(one_operand<__nv_bfloat16>, edge_count);
  RUN((two_operands<__half, __half2>), pair_count);
  RUN((two_operands<__nv_bfloat16, __nv_bfloat162>), pair_count);
}
