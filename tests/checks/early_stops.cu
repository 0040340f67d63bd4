// The first argument names a case. See EarlyStops in runs_test.py.
#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "support.cuh"

__global__ void races(int* word) { *word = threadIdx.x; }  // race

__global__ void overruns(int* word) { word[1] = 0; }  // overrun

__global__ void adds(int* word) { atomicAdd(word, 1); }

__global__ void diverges(unsigned first_threads) {
  if (threadIdx.x < first_threads) {
    __syncthreads();  // divergence
  } else {
    __syncthreads();
  }
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  int* word = zeros<int>(1);
  if (is("two-errors")) {
    races<<<1, 2>>>(word);
    overruns<<<1, 1>>>(word);
  }
  if (is("six-launches")) {
    thrust::device_vector<int> numbers(8);
    for (int i = 0; i < 3; ++i) {
      adds<<<1, 1>>>(word);
      thrust::fill(numbers.begin(), numbers.end(), i);
    }
  }
  if (is("six-library-calls")) {
    cublasHandle_t handle;
    cublasCreate(&handle);
    float factor = 2, *vector = zeros<float>(4);
    for (int i = 0; i < 6; ++i) cublasSscal(handle, 4, &factor, vector, 1);
  }
  if (is("endless")) {
    adds<<<1, 1>>>(word);
    while (true) pause();
  }
  if (is("whole-warps")) diverges<<<1, 64>>>(32);
  if (is("split-warp")) diverges<<<1, 64>>>(40);
  cudaDeviceSynchronize();
  puts("finished");
}
