// A transpose through shared memory.
#include "workload.cuh"

constexpr int kSide = 2048;

#ifdef __CUDACC__
__global__ void kernel(const double* in, double* out) {
  __shared__ double tile[32][33];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][threadIdx.x] = in[(top + y) * kSide + left + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(left + y) * kSide + top + threadIdx.x] = tile[threadIdx.x][y];
}
void run(const double* in, double* out) { kernel<<<dim3(kSide / 32, kSide / 32), dim3(32, 8)>>>(in, out); }
#else
void run(const double* in, double* out) {
#pragma omp parallel for
  for (int tile = 0; tile < kSide * kSide / 1024; ++tile) {
    for (int i = 0; i < 1024; ++i) {
      const int x = tile % (kSide / 32) * 32 + i % 32, y = tile / (kSide / 32) * 32 + i / 32;
      out[x * kSide + y] = in[y * kSide + x];
    }
  }
}
#endif

int main() {
  double *in = filled<double>(kSide * kSide, 1000), *out = filled<double>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(in, out); });
}
