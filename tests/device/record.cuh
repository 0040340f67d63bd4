// Lets a kernel record named values, one for each thread, and prints them as rows of
//   name <tab> type <tab> tolerance <tab> the values' bits in hexadecimal
// The same source runs on a GPU, whose output is kept in recorded/.
#pragma once

#include <cuda_bf16.h>

#include <cstdio>
#include <cstring>
#include <type_traits>

constexpr int max_rows = 400;
constexpr int max_threads = 256;

struct Row {
  char name[120];
  char type;
  int ulps;
  unsigned long long values[max_threads];
};

template <class T>
constexpr char type_letter = std::is_same_v<T, float>           ? 'f'
                             : std::is_same_v<T, double>        ? 'd'
                             : std::is_same_v<T, __half>        ? 'h'
                             : std::is_same_v<T, __nv_bfloat16> ? 'b'
                                                                : 'i';

__device__ inline unsigned thread_number() {
  return (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ __noinline__ inline void store(Row* row, const char* name, char type, int ulps, unsigned long long bits) {
  row->values[thread_number()] = bits;
  if (thread_number() != 0) return;
  for (int i = 0; name[i] != 0 && i + 1 < sizeof row->name; ++i) row->name[i] = name[i];
  row->type = type;
  row->ulps = ulps;
}

template <class T>
__device__ void record(Row*& row, const char* name, int ulps, T value) {
  static_assert(sizeof value <= 8);
  unsigned long long bits = 0;
  memcpy(&bits, &value, sizeof value);
  store(row++, name, type_letter<T>, ulps, bits);
}

// A kernel that uses these has a parameter `Row* row`.
#define EXACT(...) record(row, #__VA_ARGS__, 0, __VA_ARGS__)
#define WITHIN(ulps, ...) record(row, #__VA_ARGS__, ulps, __VA_ARGS__)

// Operand number `position` of this thread. Together, the threads try every combination of the table's values.
template <class T, int count>
__device__ T operand(const T (&table)[count], int position) {
  unsigned index = thread_number();
  for (int i = 0; i < position; ++i) index /= count;
  return table[index % count];
}

inline void print_rows(const char* title, void (*kernel)(Row*), dim3 block, unsigned blocks = 1) {
  Row* rows;
  cudaMallocManaged(&rows, max_rows * sizeof(Row));
  memset(rows, 0, max_rows * sizeof(Row));
  void* arguments[] = {&rows};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), blocks, block, arguments);
  cudaDeviceSynchronize();
  printf("# %s: %s\n", title, cudaGetErrorName(cudaGetLastError()));
  for (const Row* row = rows; row->type != 0; ++row) {
    printf("%s\t%c\t%d\t", row->name, row->type, row->ulps);
    for (unsigned i = 0; i < blocks * block.x * block.y; ++i) printf(i == 0 ? "%llx" : " %llx", row->values[i]);
    printf("\n");
  }
  cudaFree(rows);
}

#define RUN(kernel, ...) print_rows(#kernel, kernel, __VA_ARGS__)
