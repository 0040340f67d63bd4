// A scaled sum and a rectifier over arrays of float4.
#include <cmath>

#include "workload.cuh"

constexpr int kCount = 1 << 23;

BOTH float activate(float x, float y) { return fmaxf(2 * x + y - 8, 0); }

#ifdef __CUDACC__
__global__ void kernel(const float4* __restrict__ a, const float4* __restrict__ b, float4* __restrict__ out,
                       int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 x = a[i], y = b[i];
  out[i] = make_float4(activate(x.x, y.x), activate(x.y, y.y), activate(x.z, y.z), activate(x.w, y.w));
}
void run(const float* a, const float* b, float* out) {
  kernel<<<kCount / 4 / 256, 256>>>(reinterpret_cast<const float4*>(a), reinterpret_cast<const float4*>(b),
                                    reinterpret_cast<float4*>(out), kCount / 4);
}
#else
void run(const float* a, const float* b, float* out) {
#pragma omp parallel for
  for (int i = 0; i < kCount; ++i) out[i] = activate(a[i], b[i]);
}
#endif

int main() {
  float *a = filled<float>(kCount, 9), *b = filled<float>(kCount, 7), *out = filled<float>(kCount, 1);
  measure(out, kCount, [&] { run(a, b, out); });
}
