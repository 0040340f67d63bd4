// More code that nvcc accepts and plain clang does not. It must build unedited, and compute what it does on a GPU.
#include <type_traits>

#include "show.h"

extern __constant__ int only_declared_constant[2];
extern __device__ int only_declared_counter;

__device__ int declared_for_the_device(int x);
int declared_for_the_device(int x) { return x + 1; }

__device__ float halved(int x) { return x / 2.0f; }

__host__ __device__ int jumps_past_a_variable(int choice) {
  switch (choice) {
    case 0:
      int doubled = 2 * choice + 10;
      return doubled;
    case 1:
      doubled = 7;
      return doubled;
    default:
      return -1;
  }
}

__global__ void compute(int* out) {
  only_declared_counter = 3;
  out[0] = only_declared_counter + only_declared_constant[1];
  out[1] = declared_for_the_device(1);
  out[2] = jumps_past_a_variable(0);
  out[3] = jumps_past_a_variable(1);
}

int main() {
  using Half = decltype(halved(1));
  char text[] = "abcd";
  void* cursor = text;
  ++cursor;
  const void* before = cursor++;
  cursor++;
  --cursor;
  printf("host: %d %s %s %d\n", std::is_same_v<Half, float>, static_cast<const char*>(before), static_cast<char*>(cursor),
         jumps_past_a_variable(1));

  const int constants[2] = {10, 20};
  cudaMemcpyToSymbol(only_declared_constant, constants, sizeof constants);
  int* out;
  cudaMalloc(&out, 4 * sizeof(int));
  compute<<<1, 1>>>(out);
  print("device", out, 4);
}
