// Runs generated kernels on the inputs from standard input, and prints a line of results for each kernel.
#pragma once

#include <cstdio>
#include <initializer_list>

constexpr int kInputs = 256, kBlockSize = 64, kTableSize = 1024;

struct Input {
  int a, b, c;
};

using GeneratedKernel = void (*)(const Input* inputs, const int* table, long* results);

// NaNs differ in sign and payload by the order of operands, which no program may rely on.
inline __device__ long bits(double value) { return value != value ? -1 : __double_as_longlong(value); }

inline int run_kernels(std::initializer_list<GeneratedKernel> kernels) {
  Input* inputs = nullptr;
  int* table = nullptr;
  long* results = nullptr;
  cudaMallocManaged(&inputs, kInputs * sizeof *inputs);
  cudaMallocManaged(&table, kTableSize * sizeof *table);
  cudaMallocManaged(&results, kInputs * sizeof *results);
  for (int i = 0; i < kInputs; ++i) {
    Input input{};
    if (scanf("%d %d %d", &input.a, &input.b, &input.c) != 3) return 2;
    inputs[i] = input;
  }
  for (int i = 0; i < kTableSize; ++i) table[i] = i * i + 1;

  for (const GeneratedKernel kernel : kernels) {
    cudaMemset(results, 0x55, kInputs * sizeof *results);
    kernel<<<kInputs / kBlockSize, kBlockSize>>>(inputs, table, results);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) return 3;
    for (int i = 0; i < kInputs; ++i) printf("%ld ", results[i]);
    printf("\n");
  }
  return 0;
}
