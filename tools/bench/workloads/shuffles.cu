// A matrix times a vector, a warp to a row.
#include "workload.cuh"

constexpr int kRows = 1 << 15, kColumns = 256;

#ifdef __CUDACC__
__global__ void kernel(const int* matrix, const int* vector, int* out) {
  const int row = blockIdx.x * 8 + threadIdx.y;
  int sum = 0;
  for (int i = threadIdx.x; i < kColumns; i += 32) sum += matrix[row * kColumns + i] * vector[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  if (threadIdx.x == 0) out[row] = sum;
}
void run(const int* matrix, const int* vector, int* out) { kernel<<<kRows / 8, dim3(32, 8)>>>(matrix, vector, out); }
#else
void run(const int* matrix, const int* vector, int* out) {
#pragma omp parallel for
  for (int row = 0; row < kRows; ++row) {
    int sum = 0;
    for (int i = 0; i < kColumns; ++i) sum += matrix[row * kColumns + i] * vector[i];
    out[row] = sum;
  }
}
#endif

int main() {
  int *matrix = filled<int>(kRows * kColumns, 9), *vector = filled<int>(kColumns, 7), *out = filled<int>(kRows, 1);
  measure(out, kRows, [&] { run(matrix, vector, out); });
}
