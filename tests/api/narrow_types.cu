// E8M0, the formats of 6 and 4 bits, and matrices of 4-bit and 1-bit elements.
#include <cuda_fp4.h>
#include <mma.h>

#include <cmath>

#include "show.h"

namespace wmma = nvcuda::wmma;
namespace precision = wmma::experimental::precision;

constexpr int kInputs = 26, kEncodings = 15, kCodes = 64, kDecodings = 4;

__host__ __device__ void encode(float x, int* bits) {
  for (const cudaRoundMode mode : {cudaRoundNearest, cudaRoundZero}) {
    *bits++ = __nv_cvt_float_to_fp4(x, __NV_E2M1, mode);
    *bits++ = __nv_cvt_float_to_fp6(x, __NV_E2M3, mode) * 100 + __nv_cvt_double_to_fp6(x, __NV_E3M2, mode);
  }
  for (const cudaRoundMode mode : {cudaRoundZero, cudaRoundPosInf}) {
    *bits++ = __nv_cvt_float_to_e8m0(x, __NV_NOSAT, mode);
    *bits++ = __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, mode);
  }
  *bits++ = __nv_fp8_e8m0(x).__x;
  *bits++ = __nv_fp8x2_e8m0(float2{x, 3}).__x;
  *bits++ = __nv_fp4_e2m1(x).__x;
  *bits++ = __nv_fp6x2_e3m2(float2{x, -1}).__x;
  *bits++ = __nv_fp4x4_e2m1(float4{1, x, -2, 0.5}).__x;
  *bits++ = __nv_cvt_float2_to_fp4x2({x, 3}, __NV_E2M1, cudaRoundNearest);
  *bits++ = static_cast<int>(__nv_fp6_e2m3(x));
}

template <class T>
__device__ float value_of(int bits) {
  T element;
  element.__x = bits;
  return static_cast<float>(element);
}

__global__ void convert(const float* inputs, int* bits, float* values) {
  const int i = threadIdx.x;
  if (i < kInputs) encode(inputs[i], bits + i * kEncodings);
  values[i] = value_of<__nv_fp6_e2m3>(i);
  values[kCodes + i] = value_of<__nv_fp6_e3m2>(i);
  values[2 * kCodes + i] = __high2float(__half2(__nv_cvt_fp4x2_to_halfraw2(i * 4, __NV_E2M1)));
  values[3 * kCodes + i] = value_of<__nv_fp8_e8m0>(i < 32 ? i * 8 : 192 + i);
}

// Rows lie two rows apart.
template <class T, int k>
__global__ void multiply(const unsigned* words, int* product, wmma::experimental::bmmaBitOp operation = {}) {
  wmma::fragment<wmma::matrix_a, 8, 8, k, T, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 8, 8, k, T, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 8, 8, k, int> sum;
  wmma::fill_fragment(sum, 1000);
  wmma::load_matrix_sync(a, words, 2 * k);
  wmma::load_matrix_sync(b, words + 64, k);
  for (int pass = 0; pass < 2; ++pass) {
    if constexpr (k == 32) {
      wmma::mma_sync(sum, a, b, sum);
    } else if (operation == wmma::experimental::bmmaBitOpAND) {
      wmma::bmma_sync(sum, a, b, sum, wmma::experimental::bmmaBitOpAND);
    } else {
      wmma::bmma_sync(sum, a, b, sum);
    }
    wmma::fill_fragment(a, 1);
  }
  wmma::store_matrix_sync(product, sum, 8, wmma::mem_row_major);
}

int main() {
  const float given[kInputs] = {0, -0.F, 1e-40F, 7e-39F, 0.03F, 0.0625F, 0.25F, -0.26F, 0.75F, 1, 1.0625F, 1.25F, -1.75F,
                                2.5F, 3.5F, 5, -5.1F, 7.75F, 26, -30, 1e9F, 1.8e38F, -3e38F, INFINITY, -INFINITY, NAN};
  float *inputs, *values;
  int *bits, on_host[kEncodings];
  cudaMallocManaged(&inputs, sizeof given);
  cudaMalloc(&values, kDecodings * kCodes * sizeof(float));
  cudaMallocManaged(&bits, kInputs * sizeof on_host);
  memcpy(inputs, given, sizeof given);
  convert<<<1, kCodes>>>(inputs, bits, values);
  for (int i = 0; i < kInputs; ++i) {
    std::printf("%g", given[i]);
    print("", bits + i * kEncodings, kEncodings);
    encode(given[i], on_host);
    if (memcmp(on_host, bits + i * kEncodings, sizeof on_host) != 0) print("on the host", on_host, kEncodings);
  }
  for (int i = 0; i < kDecodings; ++i) print("values", values + i * kCodes, kCodes);

  unsigned* words;
  cudaMallocManaged(&words, 96 * sizeof(unsigned));
  for (unsigned i = 0; i < 96; ++i) words[i] = (i + 1) * 2654435761U;
  multiply<precision::s4, 32><<<1, 32>>>(words, bits);
  print("s4", bits, 64);
  multiply<precision::u4, 32><<<1, 32>>>(words, bits);
  print("u4", bits, 64);
  multiply<precision::b1, 128><<<1, 32>>>(words, bits, wmma::experimental::bmmaBitOpXOR);
  print("xor", bits, 64);
  multiply<precision::b1, 128><<<1, 32>>>(words, bits, wmma::experimental::bmmaBitOpAND);
  print("and", bits, 64);
}
