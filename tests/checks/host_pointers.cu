// What host code does with a pointer before a kernel gets it, and with a kernel's output afterwards.
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <sstream>
#include <string>

#include "support.cuh"

// These are in host_pointers_library.cpp.
void remember(int* data);
void clear_if(bool wanted, int* data, int count);

constexpr int kChunk = 100;

struct View {
  int* data;
};

__global__ void fill_chunk(int* whole, long first) { whole[first + threadIdx.x] = 1; }
__global__ void fill_view(View view, long first) { view.data[first + threadIdx.x] = 1; }
__global__ void fill_stored_view(const View* view, long first) { view->data[first + threadIdx.x] = 1; }

__global__ void overrun_of_chunk(int* whole, long index) {
  whole[index] = 1;  // error: out-of-bounds, says: element 100 of an allocation of 400 bytes
}

__global__ void overrun_into_chunk(int* data, long index) {
  data[index] = 1;  // error: out-of-bounds
}

void shifted_pointers(int past) {
  int *other = zeros<int>(kChunk), *freed = zeros<int>(kChunk), *chunk = zeros<int>(kChunk);
  cudaFree(freed);
  const long first = chunk - other - 10, negative = -first - 1;
  fill_chunk<<<1, kChunk>>>(chunk - first, first);
  fill_chunk<<<1, kChunk>>>(chunk + negative, -negative);
  fill_chunk<<<1, kChunk>>>(chunk - (chunk - freed), chunk - freed);
  fill_chunk<<<1, kChunk>>>(reinterpret_cast<int*>(reinterpret_cast<std::uintptr_t>(chunk) - 4 * (first + 2)), first + 2);
  View view = {chunk};
  view.data -= first + 3;
  fill_view<<<1, kChunk>>>(view, first + 3);
  View* stored = managed<View>(1);
  stored->data = &chunk[-(first + 4)];
  fill_stored_view<<<1, kChunk>>>(stored, first + 4);
  overrun_of_chunk<<<1, 1>>>(chunk - first, first + kChunk - 1 + past);
  overrun_into_chunk<<<1, 1>>>(other + 1, past * (chunk - other));

  int *lower = managed<int>(kChunk), *upper = managed<int>(kChunk);
  const long gap = upper - lower - 1;
  int* whole = upper - gap;
  whole[gap] = 1;
}

__global__ void after_other_file(int* data) {
  *data += 1;  // error: uninitialized-read
}

__global__ void after_const_parameter(int* data) {
  *data += 1;  // error: uninitialized-read
}

__global__ void after_c_library(int* data) {
  *data += 1;  // error: uninitialized-read
}

__global__ void after_unseen_zeros(int* data) { *data += 1; }

int* fresh_managed(bool cleared) {
  int* data = nullptr;
  cudaMallocManaged(&data, 64);
  clear_if(cleared, data, 16);
  return data;
}

void escapes(bool fixed) {
  int* data = fresh_managed(fixed);
  remember(data);
  after_other_file<<<1, 1>>>(data);

  data = fresh_managed(fixed);
  std::ostringstream log;
  log << data;
  log.write(reinterpret_cast<const char*>(data), 4);
  after_const_parameter<<<1, 1>>>(data);

  int ends[2];
  data = fresh_managed(fixed);
  if (pipe(ends) != 0 || write(ends[1], data, 4) != 4) abort();
  after_c_library<<<1, 1>>>(data);

  data = fresh_managed(false);
  if (read(ends[0], data, 4) != 4) abort();
  after_unseen_zeros<<<1, 1>>>(data);
  data = fresh_managed(false);
  std::istringstream(std::string(4, '\0')).read(reinterpret_cast<char*>(data), 4);
  after_unseen_zeros<<<1, 1>>>(data);
}

struct Padded {
  double value;
  int tag;
};

__global__ void produce(int* out, int count, int step) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) * step;
  if (i < count) out[i] = i;
}

__global__ void produce_padded(Padded* out) {
  out[threadIdx.x].value = 1;
  out[threadIdx.x].tag = 2;
}

void tails(int past) {
  int host[kChunk], *pinned = nullptr;
  cudaMallocHost(&pinned, sizeof host);
  int* out = unwritten<int>(kChunk);
  produce<<<(kChunk + 31 * (1 - past)) / 32, 32>>>(out, kChunk, 1);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);  // warning: uninitialized-read, says: 16 bytes that kernel 'produce' left
  out = unwritten<int>(kChunk);
  produce<<<1, kChunk>>>(out, kChunk - past, 1);
  cudaMemcpyAsync(pinned, out, sizeof host, cudaMemcpyDeviceToHost);  // warning: uninitialized-read, says: 4 bytes

  out = unwritten<int>(kChunk);
  produce<<<1, 32>>>(out, kChunk, 1);
  cudaMemcpy(host, out, 32 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(unwritten<int>(kChunk), out, sizeof host, cudaMemcpyDeviceToDevice);
  out = unwritten<int>(kChunk);
  produce<<<1, 32>>>(out, kChunk, 2);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  for (const int count : {1, 4}) {
    Padded* padded = unwritten<Padded>(count);
    produce_padded<<<1, count>>>(padded);
    cudaMemcpy(host, padded, count * sizeof(Padded), cudaMemcpyDeviceToHost);
  }
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  shifted_pointers(fixed ? 0 : 1);
  escapes(fixed);
  tails(fixed ? 0 : 1);
  cudaDeviceSynchronize();
}
