// The running totals of 1, 2, 3, ... should be 1, 3, 6, ... They are not, yet no rule is broken and nothing is reported.
#include <cstdio>

constexpr unsigned kWholeWarp = 0xffffffff;

__device__ int running_total(int value) {
  for (int distance = 1; distance < 32; distance *= 2) {
    int below = __shfl_up_sync(kWholeWarp, value, distance);
    value += below;
  }
  return value;
}

__global__ void scan(const int* in, int* out) {
  int total = running_total(in[threadIdx.x]);
  out[threadIdx.x] = total;
}

int main() {
  int *in, *out;
  cudaMallocManaged(&in, 32 * sizeof(int));
  cudaMallocManaged(&out, 32 * sizeof(int));
  for (int i = 0; i < 32; ++i) in[i] = i + 1;
  scan<<<1, 32>>>(in, out);
  cudaDeviceSynchronize();
  std::printf("%d %d %d ... %d\n", out[0], out[1], out[2], out[31]);
  cudaFree(in);
  cudaFree(out);
}
