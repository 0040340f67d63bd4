// The type `half` for both twins, and the loops that stand for a product on tensor cores.
#pragma once

#ifdef __CUDACC__
#include <cuda_fp16.h>
#else
using half = _Float16;

// Without F16C, each conversion would be a call, and the loops too slow to be a yardstick.
#define USES_HALVES __attribute__((target("f16c")))

USES_HALVES inline void multiply_row(const half* row, const half* right, float* out, int side) {
  for (int k = 0; k < side; ++k) {
    for (int x = 0; x < side; ++x) out[x] += static_cast<float>(row[k]) * static_cast<float>(right[k * side + x]);
  }
}

// Adds the product of two square, row-major matrices to `out`.
inline void multiply(const half* left, const half* right, float* out, int side) {
#pragma omp parallel for
  for (int y = 0; y < side; ++y) multiply_row(left + y * side, right, out + y * side, side);
}
#endif
