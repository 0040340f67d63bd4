// Each program here has faults on the lines marked "fault:", and none when it is given the argument "fixed".
#pragma once

#include <cstddef>

template <class T>
T* zeros(std::size_t count) {
  T* data = nullptr;
  cudaMalloc(&data, count * sizeof(T));
  cudaMemset(data, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return data;
}

template <class T>
T* unwritten(std::size_t count) {
  T* data = nullptr;
  cudaMalloc(&data, count * sizeof(T));
  return data;
}

template <class T>
T* managed(std::size_t count) {
  T* data = nullptr;
  cudaMallocManaged(&data, count * sizeof(T));
  for (std::size_t i = 0; i < count; ++i) data[i] = T();
  return data;
}
