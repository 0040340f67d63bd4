// A line that ends with "makes: FORMULA in TYPE" must be reported so by --nan, and no other line may be.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>
#include <thrust/device_vector.h>
#include <thrust/transform.h>

#include <cmath>

struct Inputs {
  float zero = 0, one = 1, huge = 3e38F, infinity = INFINITY, nan = NAN;
  int no = 0, yes = 1;
};

__global__ void singles(Inputs in, float* out) {
  out[0] = in.zero / in.zero;           // makes: 0 / 0 gives NaN in float
  out[1] = in.one / in.zero;            // makes: 1 / 0 gives inf in float
  out[2] = in.infinity * in.zero;       // makes: inf * 0 gives NaN in float
  out[3] = -in.infinity + in.infinity;  // makes: -inf + inf gives NaN in float
  out[4] = in.huge * 2 + in.one;        // makes: 3e+38 * 2 + 1 gives inf in float
  out[5] = sqrtf(-in.one);              // makes: sqrt(-1) gives NaN in float
  out[6] = __expf(100 * in.one);        // makes: exp(100) gives inf in float
  out[7] = logf(in.zero);               // makes: log(0) gives -inf in float
  out[8] = rsqrtf(in.zero);             // makes: 1 / 0 gives inf in float
  out[9] = powf(-in.one, 0.5F);         // makes: pow(-1, 0.5) gives NaN in float
  out[10] = __fadd_ru(in.huge, in.huge);  // makes: 3e+38 + 3e+38 gives inf in float
  out[11] = 1e300 * in.one;             // makes: 1e+300 gives inf in float
  out[12] = 1e300 / in.zero > 0;        // makes: 1e+300 / 0 gives inf in double
  asm("ex2.approx.f32 %0, %1;" : "=f"(out[13]) : "f"(200 * in.one));  // makes: exp2(200) gives inf in float
  out[14] = in.huge;
  atomicAdd(&out[14], in.huge);  // makes: the atomic 3e+38 + 3e+38 gives inf in float
}

__global__ void inherited(Inputs in, float* out) {
  out[0] = in.nan + in.one;
  out[1] = in.infinity - in.one;
  out[2] = expf(-in.infinity);
  out[3] = in.no ? in.one : -INFINITY;
  out[4] = __half2float(__float2half(-INFINITY));
  out[5] = fmaxf(-INFINITY, in.nan);
  out[6] = __powf(in.zero, 2);
  out[7] = rhypot(1.5e308 * in.one, 1.5e308);
  out[8] = 1.0F / 0.0F;
  atomicAdd(&out[1], in.one);
}

__device__ float or_zero(bool wanted, float value) { return wanted ? value : 0; }

__global__ void dropped(Inputs in, float* out) {
  const float mean = in.zero / in.zero;
  out[0] = in.zero != 0 ? 2 * mean : 0;
  float weight = expf(in.huge);
  if (in.yes) weight = 0;
  out[1] = weight;
  const float ratio = in.one / in.zero;
  if (isfinite(ratio)) out[2] = ratio;
  out[3] = or_zero(in.no, logf(-in.one));
  const float masked = in.zero / in.zero;
  out[4] = in.no ? masked : -INFINITY;
  float sum = 0;
  for (int i = 0; i < 4; ++i) {
    const float term = in.one / i;
    if (i > 0) sum += term;
  }
  out[5] = sum;
  const __half quotient = __float2half(in.zero) / __float2half(in.zero);
  const __half one = in.one;
  const __half chosen = in.no ? quotient : one;
  out[6] = chosen;
  float scores[2];
  for (int i = 0; i < 2; ++i) scores[i] = in.one / i;
  for (int i = 0; i < 2; ++i) scores[i] = i > 0 ? scores[i] : 0;
  out[7] = scores[0] + scores[1];
  const float either = in.zero / in.zero;
  if (in.no) {
    out[8] = either;
  } else {
    out[8] = 0;
  }
}

__global__ void chosen(Inputs in, float* out) {
  const float mean = in.zero / in.zero;  // makes: 0 / 0 gives NaN in float
  out[0] = in.yes ? 2 * mean : 0;
  const float large = expf(in.huge);    // makes: exp(3e+38) gives inf in float
  const float worse = large * in.zero;  // makes: inf * 0 gives NaN in float
  out[1] = or_zero(in.yes, worse);
  const __half quotient = __float2half(in.one) / __float2half(in.zero);  // makes: 1 / 0 gives inf in half
  const __half one = in.one;
  const __half taken = in.yes ? quotient : one;
  out[2] = taken;
  float scores[2];
  for (int i = 0; i < 2; ++i) scores[i] = -in.one / i;  // makes: -1 / 0 gives -inf in float
  for (int i = 0; i < 2; ++i) scores[i] = i < 5 ? scores[i] : 0;
  out[3] = scores[0];
}

__global__ void narrow(Inputs in, float* out) {
  const __half big = 60000 * in.one;
  out[0] = big + big;                                           // makes: 60000 + 60000 gives inf in half
  out[1] = __float2half(1e5F * in.one);                         // makes: 100000 gives inf in half
  out[2] = __high2float(__hfma2({1, big}, {1, big}, {0, 0}));   // makes: 60000 * 60000 + 0 gives inf in half
  out[3] = hsqrt(__float2bfloat16(-in.one));                    // makes: sqrt(-1) gives NaN in bfloat16
  out[4] = __int2half_rn(70000 * in.yes);                       // makes: 70000 gives inf in half
  out[5] = __nv_cvt_float_to_fp8(500 * in.one, __NV_NOSAT, __NV_E4M3);  // makes: 500 gives NaN in e4m3
  out[6] = __nv_cvt_float_to_fp8(1e5F * in.one, __NV_NOSAT, __NV_E5M2);  // makes: 100000 gives inf in e5m2
  out[7] = static_cast<float>(__nv_fp8_e4m3(500 * in.one));
  out[8] = __hadd_sat(big, big);
  __shared__ __half total;
  total = big;
  atomicAdd(&total, big);  // makes: the atomic 60000 + 60000 gives inf in half
}

__global__ void matrices(Inputs in, float* out) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, __half> c;
  wmma::fill_fragment(a, 100 * in.one);
  wmma::fill_fragment(b, 100 * in.one);
  wmma::fill_fragment(c, 0);
  wmma::mma_sync(c, a, b, c);  // makes: 160000 gives inf in half
  out[threadIdx.x] = c.x[0];

  float d[4] = {};
  const unsigned infinities = 0x7c007c00 * in.yes, zeros = in.no;
#define MMA "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
  asm(MMA : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(infinities), "r"(zeros));  // makes: 0 gives NaN in float
  out[threadIdx.x] = d[0];
}

struct Reciprocal {
  __device__ float operator()(float x) const { return 1 / x; }  // makes: 1 / 0 gives inf in float
};

int main() {
  float* out;
  cudaMalloc(&out, 32 * sizeof(float));
  for (auto kernel : {singles, inherited, dropped, chosen, narrow}) kernel<<<1, 1>>>({}, out);
  matrices<<<1, 32>>>({}, out);
  thrust::device_vector<float> values(4);
  thrust::transform(values.begin(), values.end(), values.begin(), Reciprocal());
}
