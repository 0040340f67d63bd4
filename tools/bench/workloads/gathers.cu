// A sparse matrix times a vector, a thread to a row.
#include "sparse.cuh"
#include "workload.cuh"

constexpr int kRows = 1 << 18;

BOTH float row_product(const int* starts, const int* columns, const float* values, const float* vector, int row) {
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * vector[columns[i]];
  return sum;
}

#ifdef __CUDACC__
__global__ void kernel(const int* starts, const int* columns, const float* values, const float* vector, float* out,
                       int rows) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) out[row] = row_product(starts, columns, values, vector, row);
}
void run(const Pattern& pattern, const float* values, const float* vector, float* out) {
  kernel<<<kRows / 256, 256>>>(pattern.starts, pattern.columns, values, vector, out, kRows);
}
#else
void run(const Pattern& pattern, const float* values, const float* vector, float* out) {
#pragma omp parallel for
  for (int row = 0; row < kRows; ++row) out[row] = row_product(pattern.starts, pattern.columns, values, vector, row);
}
#endif

int main() {
  const Pattern pattern = random_pattern(kRows, 33);
  const float *values = filled<float>(pattern.entries, 9), *vector = filled<float>(kRows, 7);
  float* out = filled<float>(kRows, 1);
  measure(out, kRows, [&] { run(pattern, values, vector, out); });
}
