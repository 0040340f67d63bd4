// A kernel whose one basic block is long enough to be compiled in pieces.
#include "support.cuh"

#define TIMES_4(step) step step step step
#define TIMES_1024(step) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(step)))))

__global__ void add_up(const int* in, int* out) {
  int sum = 0, i = threadIdx.x;
  TIMES_1024(sum += in[i++];)  // fault: uninitialized-read
  out[threadIdx.x] = sum;
}

int main(int argc, char**) {
  constexpr int kCount = 1024 + 31;
  int *in = unwritten<int>(kCount), *out = managed<int>(32), values[kCount];
  for (int i = 0; i < kCount; ++i) values[i] = i;
  cudaMemcpy(in, values, 600 * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(in + 601, values + 601, (kCount - 601) * sizeof(int), cudaMemcpyHostToDevice);
  if (argc > 1) cudaMemcpy(in + 600, values + 600, sizeof(int), cudaMemcpyHostToDevice);
  add_up<<<1, 32>>>(in, out);
  cudaDeviceSynchronize();
  return argc > 1 && out[5] != 1023 * 512 + 5 * 1024;
}
