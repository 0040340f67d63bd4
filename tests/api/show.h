// Printing for the programs whose output is compared with a GPU's.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

// Prints a call and its result, and clears the last error.
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))

inline void show(const char* call, cudaError_t result) {
  std::printf("%s: %s\n", call, cudaGetErrorName(result));
  cudaGetLastError();
}

template <class T>
void print(const char* label, const T* values, int count) {
  std::vector<T> copy(count);
  cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDefault);
  std::printf("%s:", label);
  for (const T value : copy) std::printf(" %.6g", static_cast<double>(value));
  std::printf("\n");
}
