// A warp's read is not checked until the write that updates its element is. Its own faults must still be named.
#include "support.cuh"

struct Pair {
  int first, second;
};

__global__ void after_another_warp(int* data, bool fixed) {
  if (threadIdx.x < 32) data[threadIdx.x] = 1;  // fault: race
  if (fixed) __syncthreads();
  if (threadIdx.x < 32) return;
  int& element = data[threadIdx.x - 32];
  const int before = element;  // fault: race
  element = before + 1;        // fault: race
}

__global__ void of_one_element(int* total, bool fixed) {
  int& element = total[fixed ? threadIdx.x : threadIdx.x / 32];
  const int before = element;  // fault: race
  element = before + 1;        // fault: race
}

__global__ void write_first_half(int* data, bool fixed) {
  if (fixed || threadIdx.x < 16) data[threadIdx.x] = 0;
}

__global__ void of_half_a_line(int* data) {
  data[threadIdx.x] += 1;  // fault: uninitialized-read
}

// The destination was all defined when the launch began.
__global__ void after_an_undefined_copy(Pair* pairs, const Pair* source) {
  pairs[threadIdx.x] = source[threadIdx.x];
  pairs[threadIdx.x].second += 1;  // fault: uninitialized-read
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  after_another_warp<<<1, 64>>>(zeros<int>(32), fixed);
  of_one_element<<<1, 32>>>(zeros<int>(32), fixed);
  int* half_written = unwritten<int>(32);
  write_first_half<<<1, 32>>>(half_written, fixed);
  of_half_a_line<<<1, 32>>>(half_written);
  after_an_undefined_copy<<<1, 32>>>(zeros<Pair>(32), fixed ? zeros<Pair>(32) : unwritten<Pair>(32));
  cudaDeviceSynchronize();
}
