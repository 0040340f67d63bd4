// The first argument names a case. See LongRuns in runs_test.py.
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "framework.cuh"
#include "support.cuh"

struct Fill {
  int* data;
  __device__ void operator()(int i) const { data[i] = i; }  // functor
};

void through_a_framework(bool lambda) {
  int* data = framework::allocate(4);  // allocates
  if (lambda) {
    framework::parallel_for(5, [=] __device__(int i) { data[i] = i; });  // lambda
  } else {
    framework::parallel_for(5, Fill{data});  // launches
  }
}

__global__ void races(int* word) { *word = threadIdx.x; }  // race

__global__ void other_copies(const int* from, int* to) {
  __shared__ int slot;
  slot = threadIdx.x;
  to[threadIdx.x] = from[threadIdx.x + 1] + 1;
}

__global__ void chosen_adds(int* data) { data[threadIdx.x] += 1; }  // chosen

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  if (is("functor") || is("lambda")) through_a_framework(is("lambda"));
  if (is("goes-on")) {
    races<<<1, 2>>>(zeros<int>(1));
    while (true) pause();
  }
  if (is("repeats")) {
    for (int turn = 0; turn < 3; ++turn) {
      races<<<1, 2>>>(zeros<int>(1));
      cudaDeviceSynchronize();
      fputs("a turn has ended\n", stderr);
    }
  }
  if (is("one-stream")) {
    int *from = zeros<int>(32), *to = unwritten<int>(32), results[32];
    other_copies<<<1, 32>>>(from, to);
    chosen_adds<<<1, 32>>>(to);
    cudaMemcpy(results, to, sizeof results, cudaMemcpyDeviceToHost);
    printf("%d %d\n", results[0], results[31]);
  }
  if (is("two-streams")) {
    int *from = zeros<int>(33), *to = zeros<int>(32);
    cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
    other_copies<<<1, 32, 0, streams[0]>>>(from, to);
    chosen_adds<<<1, 32, 0, streams[1]>>>(from);
    cudaDeviceSynchronize();
  }
}
