// On sm_90, CCCL 3's DeviceTransform uses bulk copies. It may work in place.
#define WARPSAN_CHECKS_CUB 0  // its own kernels, and not their contracts
#include <cub/device/device_transform.cuh>
#include <cub/device/device_for.cuh>
#include <thrust/device_vector.h>
#include <cuda/std/tuple>
#include <cstdio>
int main() {
  thrust::device_vector<float> x(5000, 1.f), y(5000, 2.f);
  cub::DeviceTransform::Transform(cuda::std::tuple{x.begin(), y.begin()}, y.begin(), 5000, [] __device__(float a, float b) { return 2 * a + b; });
  cub::DeviceFor::ForEachN(y.begin(), 5000, [] __device__(float& v) { v += 1; });
  printf("%g\n", (float)y[4999]);
}
