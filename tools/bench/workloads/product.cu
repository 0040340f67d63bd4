// A matrix product through tiles of shared memory.
#include "workload.cuh"

constexpr int kSide = 512;
constexpr int kTile = 16;

#ifdef __CUDACC__
__global__ void kernel(const int* left, const int* right, int* out) {
  __shared__ int rows[kTile][kTile], columns[kTile][kTile];
  const int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  int sum = 0;
  for (int first = 0; first < kSide; first += kTile) {
    rows[threadIdx.y][threadIdx.x] = left[y * kSide + first + threadIdx.x];
    columns[threadIdx.y][threadIdx.x] = right[(first + threadIdx.y) * kSide + x];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += rows[threadIdx.y][k] * columns[k][threadIdx.x];
    __syncthreads();
  }
  out[y * kSide + x] = sum;
}
void run(const int* left, const int* right, int* out) {
  kernel<<<dim3(kSide / kTile, kSide / kTile), dim3(kTile, kTile)>>>(left, right, out);
}
#else
void run(const int* left, const int* right, int* out) {
#pragma omp parallel for
  for (int y = 0; y < kSide; ++y) {
    for (int k = 0; k < kSide; ++k) {
      for (int x = 0; x < kSide; ++x) out[y * kSide + x] += left[y * kSide + k] * right[k * kSide + x];
    }
  }
}
#endif

int main() {
  const int *left = filled<int>(kSide * kSide, 10), *right = filled<int>(kSide * kSide, 11);
  int* out = filled<int>(kSide * kSide, 1);
  measure(out, kSide * kSide, [&] { run(left, right, out); });
}
