// A grid-stride loop over three arrays.
#include "workload.cuh"

constexpr int kCount = 1 << 23;

#ifdef __CUDACC__
__global__ void kernel(const float* a, const float* b, float* sum) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kCount; i += gridDim.x * blockDim.x) sum[i] = a[i] + b[i];
}
void run(const float* a, const float* b, float* sum) { kernel<<<256, 256>>>(a, b, sum); }
#else
void run(const float* a, const float* b, float* sum) {
#pragma omp parallel for
  for (int i = 0; i < kCount; ++i) sum[i] = a[i] + b[i];
}
#endif

int main() {
  float *a = filled<float>(kCount, 9), *b = filled<float>(kCount, 7), *sum = filled<float>(kCount, 1);
  measure(sum, kCount, [&] { run(a, b, sum); });
}
