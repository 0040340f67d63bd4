// What the CUB tests share.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/permutation_iterator.h>

#include <cub/cub.cuh>
#include <vector>

#include "findings.h"

#if CUB_VERSION >= 300200
#include <cub/device/device_topk.cuh>
#endif

template <class T>
std::vector<T> read_back(const T* device, std::size_t count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

// Asks algorithm(storage, bytes) for its size, runs it, and waits.
template <class Algorithm>
void with_storage(const Algorithm& algorithm) {
  size_t bytes = 0;
  ASSERT_EQ(algorithm(nullptr, bytes), cudaSuccess);
  void* storage = nullptr;
  cudaMalloc(&storage, bytes);
  EXPECT_EQ(algorithm(storage, bytes), cudaSuccess);
  cudaFree(storage);
}

#define RUN_CUB(algorithm, ...) \
  with_storage([&](void* storage, size_t& bytes) { return cub::algorithm(storage, bytes, __VA_ARGS__); })
