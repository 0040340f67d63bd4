// Counts that could overflow. Each case ends in one race, which must be found, and has no other fault.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support.cuh"

__global__ void many_threads(int* words) {
  const bool last = blockIdx.x == gridDim.x - 1;
  if ((blockIdx.x == 0 || last) && threadIdx.x == 7) words[0] = 1;  // threads
  if (words[1] != 0) __trap();
}

__global__ void many_barriers(long count) {
  __shared__ int cells[2];
  for (long i = 0; i < count; ++i) {
    if (threadIdx.x == i % 32) cells[0] = 1;
    __syncthreads();
  }
  if (threadIdx.x < 2) cells[1] = 1;  // barriers
}

__global__ void bump(int* word) { *word += 1; }
__global__ void overwrite(int* word) { *word = 0; }  // launches

__global__ void many_races(int* word, long count) {
  for (long i = 0; i < count; ++i) {
    *word = 1;  // races
    __activemask();
  }
}

__global__ void take_lock(int* lock, int* total, int* first) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x < 2) *first = 1;  // lock
}

__global__ void touch_far_apart(char* data, long step) {
  data[threadIdx.x / 2 * step + (threadIdx.x < 2 ? 0 : threadIdx.x % 2 * 4)] = 1;  // sparse
}

__global__ void read_filled(const char* data, long offset) {
  if (data[offset] != 1) __trap();  // filled
}

// The fill starts and ends inside a chunk of shared shadow pages. Only the last read is unordered.
void read_after_a_long_fill(long bytes) {
  char* data = unwritten<char>(bytes);
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaMemsetAsync(data + 3, 1, bytes - 6);
  for (const long offset : {3L, bytes / 3, bytes - 4}) read_filled<<<1, 1>>>(data, offset);
  read_filled<<<1, 1, 0, other>>>(data, bytes / 2);
  cudaDeviceSynchronize();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_maxrss * 1024);
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  const long count = atol(argv[2]);
  int* words = zeros<int>(3);
  if (is("threads")) many_threads<<<count / 1000, 1000>>>(words);
  if (is("barriers")) many_barriers<<<1, 32>>>(count);
  if (is("races")) many_races<<<1, 32>>>(words, count / 32);
  if (is("lock")) take_lock<<<count / 100, 100>>>(words, words + 1, words + 2);
  if (is("sparse")) touch_far_apart<<<1, 32>>>(unwritten<char>(count), count / 16);
  if (is("filled")) read_after_a_long_fill(count);
  if (is("launches")) {
    cudaStream_t other = nullptr;
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    overwrite<<<1, 1, 0, other>>>(words + 1);
    for (long i = 0; i < count; ++i) bump<<<1, 1>>>(words);
    overwrite<<<1, 1>>>(words + 1);
  }
  return cudaDeviceSynchronize();
}
