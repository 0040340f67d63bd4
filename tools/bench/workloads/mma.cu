// A matrix product on tensor cores, in inline PTX: tiles go through shared memory to ldmatrix and mma.sync.
#include "half.cuh"
#include "workload.cuh"

constexpr int kSide = 512;

#ifdef __CUDACC__
// Each of a block's four warps has 32 by 32 of its tile. The padding avoids bank conflicts.
constexpr int kTile = 64, kDepth = 32, kBlock = 128, kPadding = 8;
constexpr int kChunk = sizeof(uint4) / sizeof(half);

__device__ void load_left(unsigned (&a)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row))));
}

__device__ void load_right(unsigned (&b)[2], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(b[0]), "=r"(b[1])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row))));
}

__device__ void multiply_add(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

template <int kRows, int kColumns>
__device__ void stage(half (&tile)[kRows][kColumns + kPadding], const half* corner, int side) {
  for (int i = threadIdx.x * kChunk; i < kRows * kColumns; i += kBlock * kChunk) {
    const int row = i / kColumns, column = i % kColumns;
    *reinterpret_cast<uint4*>(&tile[row][column]) = *reinterpret_cast<const uint4*>(&corner[row * side + column]);
  }
}

__global__ void kernel(const half* left, const half* right, float* out, int side) {
  __shared__ __align__(16) half rows[kTile][kDepth + kPadding], columns[kDepth][kTile + kPadding];
  const int top = blockIdx.y * kTile, first = blockIdx.x * kTile;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, y = warp / 2 * 32, x = warp % 2 * 32;
  float sums[2][4][4] = {};
  for (int depth = 0; depth < side; depth += kDepth) {
    stage<kTile, kDepth>(rows, left + top * side + depth, side);
    stage<kDepth, kTile>(columns, right + depth * side + first, side);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kDepth; k += 16) {
      unsigned a[2][4], b[4][2];
#pragma unroll
      for (int i = 0; i < 2; ++i) load_left(a[i], &rows[y + i * 16 + lane % 16][k + lane / 16 * 8]);
#pragma unroll
      for (int j = 0; j < 4; ++j) load_right(b[j], &columns[k + lane % 16][x + j * 8]);
#pragma unroll
      for (int i = 0; i < 2; ++i) {
#pragma unroll
        for (int j = 0; j < 4; ++j) multiply_add(sums[i][j], a[i], b[j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 2; ++i) {
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      float* pair = out + (top + y + i * 16 + lane / 4) * side + first + x + j * 8 + lane % 4 * 2;
      *reinterpret_cast<float2*>(pair) = make_float2(sums[i][j][0], sums[i][j][1]);
      *reinterpret_cast<float2*>(pair + 8 * side) = make_float2(sums[i][j][2], sums[i][j][3]);
    }
  }
}
void run(const half* left, const half* right, float* out) {
  kernel<<<dim3(kSide / kTile, kSide / kTile), kBlock>>>(left, right, out, kSide);
}
#else
void run(const half* left, const half* right, float* out) { multiply(left, right, out, kSide); }
#endif

int main() {
  const half *left = filled<half>(kSide * kSide, 10), *right = filled<half>(kSide * kSide, 11);
  float* out = filled<float>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(left, right, out); });
}
