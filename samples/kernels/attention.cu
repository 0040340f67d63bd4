// Causal attention for several heads, in one pass. A warp serves one query and a lane one feature. Keys and values pass
// through shared memory in tiles, and the softmax is rescaled as it goes, so the matrix of scores is never stored.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

constexpr int kHeads = 2, kTokens = 48, kFeatures = 32;
constexpr int kTile = 8;  // queries in a block, and keys in a tile

__host__ __device__ int at(int head, int token, int feature) { return (head * kTokens + token) * kFeatures + feature; }

__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

__global__ void attend(const float* queries, const float* keys, const float* values, float* out) {
  __shared__ float key_tile[kTile][kFeatures], value_tile[kTile][kFeatures];
  const int head = blockIdx.y, row = threadIdx.y, feature = threadIdx.x;
  const int token = blockIdx.x * kTile + row;
  const float query = queries[at(head, token, feature)] * rsqrtf(kFeatures);

  float highest = -INFINITY, total_weight = 0, mixed = 0;
  for (int first = 0; first <= blockIdx.x * kTile; first += kTile) {
    key_tile[row][feature] = keys[at(head, first + row, feature)];
    value_tile[row][feature] = values[at(head, first + row, feature)];
    __syncthreads();
    for (int k = 0; k < kTile && first + k <= token; ++k) {
      const float score = warp_sum(query * key_tile[k][feature]);
      const float raised = fmaxf(highest, score);
      const float rescale = expf(highest - raised), weight = expf(score - raised);
      total_weight = total_weight * rescale + weight;
      mixed = mixed * rescale + weight * value_tile[k][feature];
      highest = raised;
    }
    __syncthreads();  // the next round overwrites the tiles
  }
  out[at(head, token, feature)] = mixed / total_weight;
}

double expected_at(const float* queries, const float* keys, const float* values, int head, int token, int feature) {
  double total_weight = 0, mixed = 0;
  for (int other = 0; other <= token; ++other) {
    double score = 0;
    for (int f = 0; f < kFeatures; ++f) score += queries[at(head, token, f)] * keys[at(head, other, f)];
    const double weight = std::exp(score / std::sqrt(double{kFeatures}));
    total_weight += weight;
    mixed += weight * values[at(head, other, feature)];
  }
  return mixed / total_weight;
}

int main() {
  const int size = kHeads * kTokens * kFeatures;
  float* queries;
  cudaMallocManaged(&queries, 4 * size * sizeof(float));
  float *keys = queries + size, *values = keys + size, *out = values + size;
  std::mt19937 random(1);
  std::generate(queries, out, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });

  attend<<<dim3(kTokens / kTile, kHeads), dim3(kFeatures, kTile)>>>(queries, keys, values, out);
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int i = 0; i < size; ++i) {
    const int head = i / (kTokens * kFeatures), token = i / kFeatures % kTokens, feature = i % kFeatures;
    wrong += !(std::abs(out[i] - expected_at(queries, keys, values, head, token, feature)) < 1e-4);
  }
  std::printf("%d outputs, %d wrong\n", size, wrong);
  cudaFree(queries);
  return wrong != 0;
}

// prints: 3072 outputs, 0 wrong
