// A matrix product on tensor cores, through nvcuda::wmma: a warp to each 16 by 16 tile of the result.
#include "half.cuh"
#include "workload.cuh"

constexpr int kSide = 512;

#ifdef __CUDACC__
#include <mma.h>

namespace wmma = nvcuda::wmma;

__global__ void kernel(const half* left, const half* right, float* out, int side) {
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16;
  const int y = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0F);
  for (int k = 0; k < side; k += 16) {
    wmma::load_matrix_sync(a, left + y * side + k, side);
    wmma::load_matrix_sync(b, right + k * side + x, side);
    wmma::mma_sync(sums, a, b, sums);
  }
  wmma::store_matrix_sync(out + y * side + x, sums, side, wmma::mem_row_major);
}
void run(const half* left, const half* right, float* out) {
  kernel<<<dim3(kSide / 64, kSide / 64), dim3(128, 4)>>>(left, right, out, kSide);
}
#else
void run(const half* left, const half* right, float* out) { multiply(left, right, out, kSide); }
#endif

int main() {
  const half *left = filled<half>(kSide * kSide, 10), *right = filled<half>(kSide * kSide, 11);
  float* out = filled<float>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(left, right, out); });
}
