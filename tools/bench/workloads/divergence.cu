// The Mandelbrot set, whose loop runs a different number of times for each pixel.
#include "workload.cuh"

constexpr int kSide = 1280, kLimit = 256;

BOTH int escape_time(int column, int row) {
// A fused multiply-add would round differently, and only one twin has the instruction.
#pragma clang fp contract(off)
  const float real = column * (3.0F / kSide) - 2.25F, imaginary = row * (3.0F / kSide) - 1.5F;
  float x = 0, y = 0;
  int steps = 0;
  while (steps < kLimit && x * x + y * y < 4) {
    const float next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
    ++steps;
  }
  return steps;
}

#ifdef __CUDACC__
__global__ void kernel(int* out) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < kSide && row < kSide) out[row * kSide + column] = escape_time(column, row);
}
void run(int* out) { kernel<<<dim3(kSide / 16, kSide / 16), dim3(16, 16)>>>(out); }
#else
void run(int* out) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) out[row * kSide + column] = escape_time(column, row);
  }
}
#endif

int main() {
  int* out = filled<int>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(out); });
}
