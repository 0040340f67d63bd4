// A workload is one file that does the same work twice: as CUDA, and, for any other compiler, as OpenMP loops. Either
// way it prints its time and a checksum.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

// The same integers below `limit` on every run.
template <class T>
std::vector<T> random_values(std::size_t count, unsigned limit) {
  std::vector<T> values(count);
  std::uint32_t state = limit;
  for (T& value : values) value = static_cast<T>(((state = state * 1664525 + 1013904223) >> 8) % limit);
  return values;
}

// A copy in the memory that the work runs on.
template <class T>
T* copied(const std::vector<T>& values) {
  const std::size_t bytes = values.size() * sizeof(T);
#ifdef __CUDACC__
  T* data = nullptr;
  cudaMalloc(&data, bytes);
  cudaMemcpy(data, values.data(), bytes, cudaMemcpyHostToDevice);
  return data;
#else
  return static_cast<T*>(std::memcpy(new T[values.size()], values.data(), bytes));
#endif
}

template <class T>
T* filled(std::size_t count, unsigned limit) {
  return copied(random_values<T>(count, limit));
}

template <class T, class Work>
void measure(const T* result, std::size_t count, const Work& work) {
  std::vector<T> values(count);
  const auto start = std::chrono::steady_clock::now();
  work();
#ifdef __CUDACC__
  cudaDeviceSynchronize();
#endif
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
#ifdef __CUDACC__
  cudaMemcpy(values.data(), result, count * sizeof(T), cudaMemcpyDeviceToHost);
#else
  std::memcpy(values.data(), result, count * sizeof(T));
#endif
  std::uint64_t sum = 0;
  for (const T value : values) sum = sum * 31 + static_cast<std::uint64_t>(value);
  std::printf("%f %lu\n", time.count(), sum);
}
