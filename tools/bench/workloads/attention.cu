// Attention with an online softmax: a thread to a query, with tiles of keys and values in shared memory.
//
// expf differs in its last bits between libraries, so the inputs keep each result far from the integers at which the
// checksum truncates: a query is its own key, which takes nearly all the weight, and a value is an integer and a half.
#include <cmath>

#include "workload.cuh"

constexpr int kHeads = 8, kLength = 512, kWidth = 32, kCount = kHeads * kLength * kWidth;
constexpr float kScale = 0.75F;

struct Softmax {
  float highest = -INFINITY, total = 0, sums[kWidth] = {};

  BOTH void add(const float* query, const float* key, const float* value) {
    float score = 0;
    for (int i = 0; i < kWidth; ++i) score += query[i] * key[i];
    score *= kScale;
    const float next = fmaxf(highest, score), decay = expf(highest - next), weight = expf(score - next);
    for (int i = 0; i < kWidth; ++i) sums[i] = sums[i] * decay + weight * value[i];
    total = total * decay + weight;
    highest = next;
  }
  BOTH void store(float* out) const {
    for (int i = 0; i < kWidth; ++i) out[i] = sums[i] / total;
  }
};

#ifdef __CUDACC__
constexpr int kBlock = 64, kTile = 32;

__global__ void kernel(const float* queries, const float* keys, const float* values, float* out, int length) {
  __shared__ float key_tile[kTile * kWidth], value_tile[kTile * kWidth];
  const int head = blockIdx.y * length * kWidth, row = head + (blockIdx.x * kBlock + threadIdx.x) * kWidth;
  float query[kWidth];
  for (int i = 0; i < kWidth; ++i) query[i] = queries[row + i];
  Softmax softmax;
  for (int first = 0; first < length; first += kTile) {
    for (int i = threadIdx.x; i < kTile * kWidth; i += kBlock) {
      key_tile[i] = keys[head + first * kWidth + i];
      value_tile[i] = values[head + first * kWidth + i];
    }
    __syncthreads();
    for (int j = 0; j < kTile; ++j) softmax.add(query, &key_tile[j * kWidth], &value_tile[j * kWidth]);
    __syncthreads();
  }
  softmax.store(out + row);
}
void run(const float* queries, const float* keys, const float* values, float* out) {
  kernel<<<dim3(kLength / kBlock, kHeads), kBlock>>>(queries, keys, values, out, kLength);
}
#else
void run(const float* queries, const float* keys, const float* values, float* out) {
#pragma omp parallel for
  for (int row = 0; row < kHeads * kLength; ++row) {
    const int head = row / kLength * kLength;
    Softmax softmax;
    for (int j = head; j < head + kLength; ++j) {
      softmax.add(&queries[row * kWidth], &keys[j * kWidth], &values[j * kWidth]);
    }
    softmax.store(&out[row * kWidth]);
  }
}
#endif

int main() {
  // A head's keys are the words of a random linear code, so any two differ in many signs.
  const std::vector<int> masks = random_values<int>(kWidth, kLength);
  std::vector<float> signs(kCount), middles = random_values<float>(kCount, 10);
  for (int i = 0; i < kCount; ++i) signs[i] = __builtin_parity(i / kWidth & masks[i % kWidth]) ? -1 : 1;
  for (float& middle : middles) middle += 0.5F;
  const float *queries = copied(signs), *keys = copied(signs), *values = copied(middles);
  float* out = filled<float>(kCount, 1);
  measure(out, kCount, [&] { run(queries, keys, values, out); });
}
