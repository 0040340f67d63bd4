// Each case stops a kernel, or never ends, on the line that bears its name.
#include <cassert>
#include <cstdio>
#include <cstring>

#include "support.cuh"

__device__ int deep(int levels) {  // stack-overflow
  volatile int frame[64];
  frame[levels % 64] = levels;
  return levels == 0 ? 0 : deep(levels - 1) + frame[levels % 64];
}

__global__ void overflows(int* out) { *out = deep(1 << 30); }

__global__ void asserts() {
  __syncthreads();
  assert(threadIdx.x != 40);  // assertion
  __syncthreads();
}

__global__ void traps() {
  if (blockIdx.x == 3) __trap();  // trap
}

__global__ void calls(void (*function)()) {
  function();  // invalid-pointer
}

__global__ void waits(volatile int* flag) {
  if (threadIdx.x == 0) {
    while (*flag == 0) {  // deadlock
    }
  }
  __syncthreads();
  *flag = 1;
}

__global__ void counts(bool meets) {
  unsigned long turns = 1;
  while (turns != 0 && !meets) turns += 2;  // timeout
  while (turns != 0) {
    __syncthreads();  // timeout-with-barriers
    turns += 2;
  }
}

__global__ void scales(int* data) { data[threadIdx.x] *= 2; }  // interrupted

__global__ void searches(int* data) {
  for (long i = 0; atomicAdd(data + i, 0) != 7; ++i) {  // endless-search
  }
}

__global__ void fills(int* data) {
  for (long i = 0; i >= 0; ++i) data[i] = 1;  // endless-fill
}

void host_function() {}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  int* word = zeros<int>(1);
  if (is("stack-overflow")) overflows<<<1, 1>>>(word);
  if (is("assertion")) asserts<<<2, 64>>>();
  if (is("trap")) traps<<<8, 32>>>();
  if (is("invalid-pointer")) calls<<<1, 1>>>(&host_function);
  if (is("deadlock")) waits<<<2, 64>>>(word);
  if (is("timeout")) counts<<<1, 1>>>(false);
  if (is("timeout-with-barriers")) counts<<<1, 1>>>(true);
  if (is("interrupted")) {
    scales<<<2, 1>>>(word);
    puts("started");
    fflush(stdout);
    counts<<<1, 1>>>(false);
  }
  if (is("endless-search")) searches<<<1, 1>>>(word);
  if (is("endless-fill")) fills<<<1, 1>>>(word);
  if (is("api-error")) scales<<<0, 32>>>(word);  // api-error
  if (is("leak")) cudaMalloc(&word, 64);           // leak
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
