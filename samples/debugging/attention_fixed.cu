// Attention over a sliding window, with an online softmax. Each thread has one query, and goes through the keys.
#include <cmath>
#include <cstdio>

constexpr int kLength = 8, kWindow = 3;

__global__ void attend(const float* queries, const float* keys, const float* values, float* out) {
  const int query = threadIdx.x;
  float top = -INFINITY, total = 0, result = 0;
  for (int key = 0; key < kLength; ++key) {
    const bool visible = key <= query && key > query - kWindow;
    const float score = visible ? queries[query] * keys[key] : -INFINITY;
    const float new_top = fmaxf(top, score);
    const float base = new_top == -INFINITY ? 0 : new_top;  // no key has been visible yet
    const float rescale = expf(top - base), weight = expf(score - base);
    total = total * rescale + weight;
    result = result * rescale + weight * values[key];
    top = new_top;
  }
  out[query] = result / total;
}

int main() {
  float *in, *out;
  cudaMallocManaged(&in, kLength * sizeof(float));
  cudaMallocManaged(&out, kLength * sizeof(float));
  for (int i = 0; i < kLength; ++i) in[i] = 0.25F * i;
  attend<<<1, kLength>>>(in, in, in, out);
  cudaDeviceSynchronize();
  for (int i = 0; i < kLength; ++i) std::printf("%.2f%c", std::fabs(out[i]), i + 1 < kLength ? ' ' : '\n');
}
