// A residual connection and a layer normalisation in half precision, a block to a row.
#include <cmath>

#include "half.cuh"
#include "workload.cuh"

constexpr int kRows = 2048, kColumns = 1024;

// The inputs are small integers, so both sums are exact in any order.
BOTH float inverse_deviation(float mean, float squares) { return 1 / sqrtf(fmaf(-mean, mean, squares / kColumns)); }

#ifdef __CUDACC__
constexpr int kBlock = 128, kPairs = kColumns / 2, kEach = kPairs / kBlock;

__device__ float block_sum(float value, float* parts) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (int warp = 0; warp < kBlock / 32; ++warp) sum += parts[warp];
  return sum;
}

__global__ void kernel(const half2* in, const half2* residual, const half2* gain, const half2* bias, half2* out) {
  __shared__ float sum_parts[kBlock / 32], square_parts[kBlock / 32];
  const int row = blockIdx.x * kPairs;
  float2 values[kEach];
  float sum = 0, squares = 0;
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    const int column = i * kBlock + threadIdx.x;
    values[i] = __half22float2(__hadd2(in[row + column], residual[row + column]));
    sum += values[i].x + values[i].y;
    squares += values[i].x * values[i].x + values[i].y * values[i].y;
  }
  const float mean = block_sum(sum, sum_parts) / kColumns;
  const float scale = inverse_deviation(mean, block_sum(squares, square_parts));
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    const int column = i * kBlock + threadIdx.x;
    const half2 normal = __floats2half2_rn((values[i].x - mean) * scale, (values[i].y - mean) * scale);
    out[row + column] = __hfma2(normal, gain[column], bias[column]);
  }
}
void run(const half* in, const half* residual, const half* gain, const half* bias, half* out) {
  kernel<<<kRows, kBlock>>>(reinterpret_cast<const half2*>(in), reinterpret_cast<const half2*>(residual),
                            reinterpret_cast<const half2*>(gain), reinterpret_cast<const half2*>(bias),
                            reinterpret_cast<half2*>(out));
}
#else
USES_HALVES void normalise(const half* in, const half* residual, const half* gain, const half* bias, half* out) {
  float values[kColumns], sum = 0, squares = 0;
  for (int i = 0; i < kColumns; ++i) {
    values[i] = static_cast<half>(in[i] + residual[i]);
    sum += values[i];
    squares += values[i] * values[i];
  }
  const float mean = sum / kColumns, scale = inverse_deviation(mean, squares);
  for (int i = 0; i < kColumns; ++i) {
    const float normal = static_cast<half>((values[i] - mean) * scale);
    out[i] = normal * gain[i] + bias[i];
  }
}
void run(const half* in, const half* residual, const half* gain, const half* bias, half* out) {
#pragma omp parallel for
  for (int row = 0; row < kRows * kColumns; row += kColumns) normalise(in + row, residual + row, gain, bias, out + row);
}
#endif

int main() {
  const half *in = filled<half>(kRows * kColumns, 61), *residual = filled<half>(kRows * kColumns, 37);
  const half *gain = filled<half>(kColumns, 5), *bias = filled<half>(kColumns, 3);
  half* out = filled<half>(kRows * kColumns, 1);
  measure(reinterpret_cast<std::uint16_t*>(out), kRows * kColumns, [&] { run(in, residual, gain, bias, out); });
}
