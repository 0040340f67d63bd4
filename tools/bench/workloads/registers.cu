// A matrix product in single precision, in which each thread keeps an 8 by 8 tile of the result in registers.
#include "workload.cuh"

constexpr int kSide = 768;

#ifdef __CUDACC__
constexpr int kTile = 128, kDepth = 8, kEach = 8, kBlock = (kTile / kEach) * (kTile / kEach);

__global__ void __launch_bounds__(kBlock) kernel(const float* left, const float* right, float* out, int side) {
  __shared__ __align__(16) float rows[kDepth][kTile], columns[kDepth][kTile];
  const int top = blockIdx.y * kTile, first = blockIdx.x * kTile;
  const int y = threadIdx.x / (kTile / kEach) * kEach, x = threadIdx.x % (kTile / kEach) * kEach;
  const int left_y = threadIdx.x / (kDepth / 4), left_k = threadIdx.x % (kDepth / 4) * 4;
  const int right_k = threadIdx.x / (kTile / 4), right_x = threadIdx.x % (kTile / 4) * 4;
  float sums[kEach][kEach] = {};
  for (int depth = 0; depth < side; depth += kDepth) {
    const float4 four = *reinterpret_cast<const float4*>(&left[(top + left_y) * side + depth + left_k]);
    rows[left_k][left_y] = four.x;
    rows[left_k + 1][left_y] = four.y;
    rows[left_k + 2][left_y] = four.z;
    rows[left_k + 3][left_y] = four.w;
    *reinterpret_cast<float4*>(&columns[right_k][right_x]) =
        *reinterpret_cast<const float4*>(&right[(depth + right_k) * side + first + right_x]);
    __syncthreads();
    for (int k = 0; k < kDepth; ++k) {
      float a[kEach], b[kEach];
#pragma unroll
      for (int i = 0; i < kEach; ++i) a[i] = rows[k][y + i];
#pragma unroll
      for (int j = 0; j < kEach; ++j) b[j] = columns[k][x + j];
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
#pragma unroll
        for (int j = 0; j < kEach; ++j) sums[i][j] += a[i] * b[j];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
#pragma unroll
    for (int j = 0; j < kEach; ++j) out[(top + y + i) * side + first + x + j] = sums[i][j];
  }
}
void run(const float* left, const float* right, float* out) {
  kernel<<<dim3(kSide / kTile, kSide / kTile), kBlock>>>(left, right, out, kSide);
}
#else
void run(const float* left, const float* right, float* out) {
#pragma omp parallel for
  for (int y = 0; y < kSide; ++y) {
    for (int k = 0; k < kSide; ++k) {
      for (int x = 0; x < kSide; ++x) out[y * kSide + x] += left[y * kSide + k] * right[k * kSide + x];
    }
  }
}
#endif

int main() {
  const float *left = filled<float>(kSide * kSide, 10), *right = filled<float>(kSide * kSide, 11);
  float* out = filled<float>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(left, right, out); });
}
