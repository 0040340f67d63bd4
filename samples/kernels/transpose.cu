// Transposes a matrix through shared-memory tiles, so that both its reads and its writes are coalesced.
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int kTile = 16;

__global__ void transpose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[kTile][kTile + 1];  // the spare column spreads a column of the tile over all banks

  int row = blockIdx.y * kTile + threadIdx.y;
  int column = blockIdx.x * kTile + threadIdx.x;
  if (row < rows && column < columns) tile[threadIdx.y][threadIdx.x] = in[row * columns + column];
  __syncthreads();

  row = blockIdx.y * kTile + threadIdx.x;
  column = blockIdx.x * kTile + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = tile[threadIdx.x][threadIdx.y];
}

int main() {
  const int rows = 100, columns = 70;  // neither is a whole number of tiles
  const size_t bytes = rows * columns * sizeof(float);
  std::vector<float> matrix(rows * columns), result(rows * columns);
  std::iota(matrix.begin(), matrix.end(), 0.0f);

  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  const dim3 grid((columns + kTile - 1) / kTile, (rows + kTile - 1) / kTile);
  transpose<<<grid, dim3(kTile, kTile)>>>(in, out, rows, columns);
  cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);

  int wrong = 0;
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < columns; ++c) wrong += result[c * rows + r] != matrix[r * columns + c];
  }
  std::printf("transposed %d x %d, %d wrong\n", rows, columns, wrong);
  return wrong != 0;
}

// prints: transposed 100 x 70, 0 wrong
