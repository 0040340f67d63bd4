// Optimised host loops, which have a second copy that announces nothing. None of these may take it.
#include <algorithm>
#include <numeric>
#include <thread>
#include <vector>

#include "support.cuh"

constexpr int kCount = 256;

__device__ int device_variable[kCount];

template <int kCase>
__global__ void store(int* data) {
  data[threadIdx.x] = 1;  // fault: race
}

// The same loop sees pageable memory first.
template <int kCase>
[[gnu::noinline]] int sum(const int* data, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += data[i];  // fault: invalid-pointer
  return total;
}

[[gnu::noinline]] void clear(int* data, int count) {
  for (int i = 0; i < count; ++i) data[i] = i;  // fault: out-of-bounds
}

[[gnu::noinline]] void scale(int* data, int count) {
  for (int i = 0; i < count; ++i) data[i] *= 3;  // fault: use-after-free
}

volatile int sink;

void bad_pointers(bool fixed) {
  std::vector<int> pageable(kCount);
  void* variable = nullptr;
  cudaGetSymbolAddress(&variable, device_variable);
  for (int* data : {pageable.data(), fixed ? pageable.data() : zeros<int>(kCount)}) sink = sum<0>(data, kCount);
  sink = sum<1>(fixed ? pageable.data() : static_cast<int*>(variable), kCount);

  int* data = managed<int>(kCount);
  clear(pageable.data(), kCount);
  clear(data, fixed ? kCount : kCount + 1);
  if (!fixed) cudaFree(data);
  scale(data, kCount);
}

// The loops are the library's, and are reported at the user's calls.
void library_loops(bool fixed) {
  int* data = managed<int>(kCount);
  store<0><<<1, kCount>>>(data);
  if (fixed) cudaDeviceSynchronize();
  sink = std::accumulate(data, data + kCount, 0);  // fault: race
  std::iota(data, data + kCount, 0);               // fault: race
  cudaDeviceSynchronize();
}

// Only one of the rows is CUDA memory.
void rows_through_pointers(bool fixed) {
  std::vector<int> pageable(kCount);
  const std::vector<int*> rows = {pageable.data(), managed<int>(kCount), pageable.data()};
  store<1><<<1, kCount>>>(rows[1]);
  if (fixed) cudaDeviceSynchronize();
  for (int* row : rows) {
    for (int i = 0; i < kCount; ++i) row[i] += i;  // fault: race
  }
  cudaDeviceSynchronize();
}

void registered_between_rows(bool fixed) {
  std::vector<int> data(kCount);
  for (int row = 0; row < 3; ++row) {
    for (int i = 0; i < kCount; ++i) data[i] += row;  // fault: race
    if (row != 1) continue;
    cudaHostRegister(data.data(), kCount * sizeof(int), cudaHostRegisterMapped);
    store<2><<<1, kCount>>>(data.data());
    if (fixed) cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
  cudaHostUnregister(data.data());
}

// Its pointers may alias, so each iteration loads and stores all three.
[[gnu::noinline]] void work(int* data, int* progress, const int* stop) {
  for (long i = 0; i < 1L << 40; ++i) {
    if (*stop != 0) break;
    data[i % 2] += 1;  // fault: race
    *progress += 1;
  }
}

void registered_by_another_thread(bool fixed) {
  std::vector<int> data(kCount);
  int progress = 0, stop = 0;
  std::thread worker(work, data.data(), &progress, &stop);
  const auto wait_for_iterations = [seen = static_cast<volatile int*>(&progress)] {
    for (const unsigned before = *seen; *seen - before < 4;) std::this_thread::yield();
  };
  wait_for_iterations();
  int* shared = data.data() + (fixed ? 2 : 0);
  cudaHostRegister(shared, 2 * sizeof(int), cudaHostRegisterMapped);
  store<3><<<1, 2>>>(shared);
  wait_for_iterations();
  *static_cast<volatile int*>(&stop) = 1;
  worker.join();
  cudaDeviceSynchronize();
  cudaHostUnregister(shared);
}

int main(int argc, char**) {
  // The last starts a thread, after which no loop of a program that registers memory takes its second copy.
  for (const auto faulty :
       {bad_pointers, library_loops, rows_through_pointers, registered_between_rows, registered_by_another_thread}) {
    faulty(argc > 1);
  }
}
