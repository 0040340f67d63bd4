// A transpose without shared memory, whose warps write down columns.
#include "workload.cuh"

constexpr int kSide = 2048;

#ifdef __CUDACC__
__global__ void kernel(const float* in, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * kSide + y] = in[y * kSide + x];
}
void run(const float* in, float* out) { kernel<<<dim3(kSide / 32, kSide / 8), dim3(32, 8)>>>(in, out); }
#else
void run(const float* in, float* out) {
#pragma omp parallel for
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) out[x * kSide + y] = in[y * kSide + x];
  }
}
#endif

int main() {
  float *in = filled<float>(kSide * kSide, 1000), *out = filled<float>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(in, out); });
}
