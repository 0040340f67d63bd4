// Without -O, a read inside a library is checked even if the library then drops the value.
#include <thrust/functional.h>
#include <thrust/transform.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/discard_iterator.h>

#include "support.cuh"

__global__ void store(int* data) {
  data[threadIdx.x] = 1;  // fault: race
}

int main(int argc, char**) {
  int* data = managed<int>(32);
  store<<<1, 32>>>(data);
  if (argc > 1) cudaDeviceSynchronize();
  thrust::transform(thrust::host, data, data + 32, thrust::make_discard_iterator(), thrust::negate<int>());  // fault: race
  cudaDeviceSynchronize();
}
