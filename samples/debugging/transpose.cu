// Transposes a matrix through a tile in shared memory. The answer is right, but a column of the tile lies in one bank.
#include <cstdio>

__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 32 + x];
  __syncthreads();
  out[y * 32 + x] = tile[x][y];
}

int main() {
  float *in, *out;
  cudaMallocManaged(&in, 1024 * sizeof(float));
  cudaMallocManaged(&out, 1024 * sizeof(float));
  for (int i = 0; i < 1024; ++i) in[i] = i;
  transpose<<<1, dim3(32, 32)>>>(in, out);
  cudaDeviceSynchronize();
  std::printf("%g\n", out[1]);
}
