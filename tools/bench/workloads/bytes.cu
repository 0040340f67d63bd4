// A 3 by 3 blur of an image of bytes.
#include "workload.cuh"

constexpr int kSide = 1536;

BOTH void blur(const unsigned char* in, unsigned char* out, int x, int y) {
  if (x == 0 || y == 0 || x == kSide - 1 || y == kSide - 1) return;
  int sum = 0;
  for (int row = y - 1; row <= y + 1; ++row) {
    for (int column = x - 1; column <= x + 1; ++column) sum += in[row * kSide + column];
  }
  out[y * kSide + x] = sum / 9;
}

#ifdef __CUDACC__
__global__ void kernel(const unsigned char* in, unsigned char* out) {
  blur(in, out, blockIdx.x * 32 + threadIdx.x, blockIdx.y * 8 + threadIdx.y);
}
void run(const unsigned char* in, unsigned char* out) { kernel<<<dim3(kSide / 32, kSide / 8), dim3(32, 8)>>>(in, out); }
#else
void run(const unsigned char* in, unsigned char* out) {
#pragma omp parallel for
  for (int i = 0; i < kSide * kSide; ++i) blur(in, out, i % kSide, i / kSide);
}
#endif

int main() {
  auto *in = filled<unsigned char>(kSide * kSide, 256), *out = filled<unsigned char>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(in, out); });
}
