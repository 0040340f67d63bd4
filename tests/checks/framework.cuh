// A library in the manner of Kokkos: the kernel, the launch and the allocation are all its own.
#pragma once

namespace framework {

template <class Body>
__global__ void run_body(Body body) {
  body(threadIdx.x);
}

template <class Body>
void launch(int threads, Body body) {
  run_body<<<1, threads>>>(body);
}

template <class Body>
void parallel_for(int threads, Body body) {
  launch(threads, body);
  cudaDeviceSynchronize();
}

inline int* allocate(int count) {
  int* data = nullptr;
  cudaMalloc(&data, count * sizeof(int));
  return data;
}

}  // namespace framework
