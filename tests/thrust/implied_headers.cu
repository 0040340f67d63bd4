// nvcc builds this with one header, which brings the rest.
#include <thrust/device_ptr.h>

int main() {
  float* raw;
  cudaMalloc(&raw, 4 * sizeof(float));
  const thrust::device_ptr<float> first(raw), last = first + 4;
  thrust::fill(first, last, FLT_MAX);
  thrust::transform(first, last, first, thrust::negate<float>());
  const std::optional<float> lowest = static_cast<float>(first[3]);
  const std::chrono::seconds count(thrust::distance(first, last));
  assert(raw != nullptr);
  return lowest == -FLT_MAX && count.count() == 4 ? 0 : 1;
}
