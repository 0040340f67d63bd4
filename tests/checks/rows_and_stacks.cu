// Subscripts that leave their row, memory from alloca, and recursion that passes cudaLimitStackSize.
#include <cstdlib>

#include "support.cuh"

struct Image {
  int width;
  float2 pixels[4][4];
};

__device__ int cube[2][3][16];

__global__ void rows(int* out, int (*matrix)[16], Image* image, int past) {
  __shared__ int tile[4][16];
  for (int i = 0; i < 64; ++i) (&tile[0][0])[i] = 0;
  tile[1][15 + past] = 1;               // warning: out-of-bounds, says: subscript 16 is outside its row of 16
  out[0] = tile[2][-past];              // warning: out-of-bounds, says: subscript -1
  atomicAdd(&tile[0][15 + past], 1);    // warning: out-of-bounds, says: 'tile'
  tile[3][15 + past] = 1;               // error: out-of-bounds
  cube[0][2 + past][0] = 1;             // warning: out-of-bounds, says: row of 3
  matrix[past][15 + past] = 1;          // warning: out-of-bounds
  image->pixels[past][3 + past].y = 1;  // warning: out-of-bounds
  int sum = 0;
  for (int k = 0; k < 16 + past; ++k) sum += tile[1][k];  // warning: out-of-bounds
  int local[2][4] = {};
  local[0][3 + past] = 1;  // warning: out-of-bounds, says: local array
  local[1][3 + past] = 1;  // error: out-of-bounds
  const int* end_of_row = &tile[0][16];
  out[1] = sum + local[past][0] + end_of_row[-1];
}

__device__ int last_of(const int* values, int count, int depth) {
  return depth > 0 ? last_of(values, count, depth - 1) : values[count - 1];  // error: out-of-bounds
}

__device__ int sum_of_squares(int count) {
  int* squares = static_cast<int*>(alloca(count * sizeof(int)));
  for (int i = 0; i < count; ++i) squares[i] = i * i;
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += squares[i];
  return sum;
}

__global__ void dynamic_locals(int* out, int count, int past) {
  int* first = static_cast<int*>(alloca(count * sizeof(int)));
  int* second = static_cast<int*>(alloca(count * sizeof(int)));
  for (int i = 0; i < count; ++i) first[i] = second[i] = i;
  first[count - 1 + past] = 1;  // error: out-of-bounds
  second[-past] = 1;            // error: out-of-bounds
  int sum = last_of(first, count + past, 2);
  // Far more in all than a stack holds, so each must be given back.
  for (int i = 0; i < 2000; ++i) sum += sum_of_squares(count + i % 64);
  if (count > 0) {
    char* constant = static_cast<char*>(alloca(4));
    constant[0] = 1;
    constant[3 + past] = 1;  // error: out-of-bounds
    sum += constant[past - past];
  }
  out[threadIdx.x] = sum + last_of(second, count, 1);
}

__device__ int descend(int depth, const int* above) {
  int row[16];
  for (int i = 0; i < 16; ++i) row[i] = above[(i + depth) % 16];
  return depth == 0 ? row[0] : descend(depth - 1, row) + row[1];  // warning: stack-overflow, says: cudaLimitStackSize
}

__global__ void recursion(int* data, int depth, int times) {
  for (int i = 0; i < times; ++i) data[16 + threadIdx.x] = descend(depth, data);
}

int main(int argc, char**) {
  const int past = argc > 1 ? 0 : 1;
  int* out = zeros<int>(64);
  rows<<<1, 1>>>(out, reinterpret_cast<int(*)[16]>(zeros<int>(64)), zeros<Image>(1), past);
  dynamic_locals<<<1, 2>>>(out, 7, past);
  recursion<<<1, 2>>>(out, 4, 100);
  if (!past) cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  recursion<<<1, 2>>>(out, 40, 1);
  cudaDeviceSynchronize();
}
