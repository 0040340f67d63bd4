#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "support.cuh"

__constant__ int table[8];
__device__ int globals[8], neighbour[8];
__device__ const int primes[4] = {2, 3, 5, 7};

struct View {
  int* data;
  int size;
  __device__ int& operator[](int i) const { return data[i]; }
};
struct Row {
  int cells[4];
};

__noinline__ __device__ int depth_sum(const int* values, int i, int levels) {
  if (levels > 0) return depth_sum(values, i, levels - 1) + depth_sum(values, i, levels - 1);
  return values[i];  // fault: out-of-bounds
}

__global__ void locals(int* out, int past) {
  int a[4] = {}, b[4] = {};
  int* either = threadIdx.x % 2 != 0 ? a : b;
  either[3 + past] = 1;  // fault: out-of-bounds
  int* local_or_global = threadIdx.x % 2 != 0 ? a : out + 8;
  out[threadIdx.x] = local_or_global[-past];  // fault: out-of-bounds
  Row row = {};
  for (int i = 0; i < 4 + past; ++i) row.cells[i] = i;  // fault: out-of-bounds
  out[2 + threadIdx.x] = a[0] + b[0] + row.cells[past];
}

__global__ void local_through_recursion(int* out, int past) {
  int values[4] = {}, more[4] = {};
  *out = depth_sum(values, 3 + past, 2) + depth_sum(more, 0, 1);
}

__global__ void parameter(Row row, int* out, int past) {
  *out = row.cells[3 + past];  // fault: out-of-bounds
}

__global__ void variables(int* out, int past) {
  out[0] = table[7 + past];   // fault: out-of-bounds
  globals[7 + 5 * past] = 1;  // fault: out-of-bounds
  out[1] = primes[3 + past];  // fault: out-of-bounds
  out[2] = "abc"[3 + past];   // fault: out-of-bounds
  if (past) const_cast<int*>(table)[0] = 1;  // fault: invalid-pointer
}

__global__ void constant_through_pointer(int* pointer) {
  *pointer = 1;  // fault: invalid-pointer
}

__global__ void shared_arrays(int* out, int past) {
  __shared__ int first[32], second[32];
  __shared__ char bytes[3];
  extern __shared__ double dynamic[];
  first[threadIdx.x] = second[threadIdx.x] = 0;
  __syncthreads();
  const int* either = threadIdx.x % 2 != 0 ? first : second;
  out[threadIdx.x] = either[31 + 8 * past];            // fault: out-of-bounds
  if (threadIdx.x < 3 + past) bytes[threadIdx.x] = 1;  // fault: out-of-bounds
  dynamic[threadIdx.x + past] = 1;                     // fault: out-of-bounds
  __syncthreads();
  atomicAdd(&second[0] - past, 1);  // fault: out-of-bounds
}

__global__ void stored_shared_pointers(int* out, int past) {
  __shared__ int first[4], second[4];
  __shared__ int *end, *before;
  end = first + 4;
  before = second - 1;
  first[3] = second[0] = 1;
  __syncthreads();
  *out = end[-1] + before[1];
  end[5 * past - 1] = 1;  // fault: out-of-bounds
}

__global__ void into_another_object(int* a, int* b, int past) {
  a[past * (b - a)] = 1;  // fault: out-of-bounds
}

__global__ void through_a_view(View view, View* stored, int past) {
  view[view.size - 1 + past] = 1;  // fault: out-of-bounds
  (*stored)[-past] = 2;            // fault: out-of-bounds
}

__global__ void through_an_integer(int* data, int past) {
  *reinterpret_cast<int*>(reinterpret_cast<std::uintptr_t>(data) + 4 * (7 + past)) = 1;  // fault: out-of-bounds
}

__global__ void wide(char* data, int past) {
  int4 copy = reinterpret_cast<int4*>(data)[past];            // fault: out-of-bounds
  memset(data + 16, 0, 4 + past);                             // fault: out-of-bounds
  *reinterpret_cast<int2*>(data + 4 * past) = {copy.x, 0};    // fault: misaligned
  atomicAdd(reinterpret_cast<int*>(data + 8 + 2 * past), 1);  // fault: misaligned
}

__global__ void heap(int* out, int past) {
  int* block = new int[4]();
  block[3 + past] = 1;  // fault: out-of-bounds
  delete[] block;
  if (past) *out = block[0];  // fault: use-after-free
  if (past) free(block);      // fault: invalid-free
}

__global__ void touch(int* data, long index) {
  data[index] = 1;  // fault: invalid-pointer
}

__global__ void stale(int* data) {
  *data = 1;  // fault: use-after-free
}

int main(int argc, char**) {
  const int past = argc > 1 ? 0 : 1;
  int* out = zeros<int>(32);
  locals<<<1, 2>>>(out, past);
  local_through_recursion<<<1, 1>>>(out, past);
  parameter<<<1, 1>>>({}, out, past);
  variables<<<1, 1>>>(out, past);
  void* constant = nullptr;
  cudaGetSymbolAddress(&constant, table);
  constant_through_pointer<<<1, 1>>>(past ? static_cast<int*>(constant) : out);
  shared_arrays<<<1, 32, 32 * sizeof(double)>>>(out, past);
  stored_shared_pointers<<<1, 1>>>(out, past);
  into_another_object<<<1, 1>>>(zeros<int>(8), zeros<int>(8), past);
  View* stored = managed<View>(1);
  *stored = {zeros<int>(8), 8};
  through_a_view<<<1, 1>>>(*stored, stored, past);
  through_an_integer<<<1, 1>>>(zeros<int>(8), past);
  wide<<<1, 1>>>(zeros<char>(20), past);
  heap<<<1, 1>>>(out, past);
  touch<<<1, 1>>>(past ? nullptr : out, past ? 1L << 33 : 0);

  int* freed = zeros<int>(8);
  if (past) cudaFree(freed);
  zeros<int>(8);
  stale<<<1, 1>>>(freed);
  cudaDeviceSynchronize();

  int host[16] = {};
  int* shared_with_host = managed<int>(8);
  shared_with_host[7 + past] = 1;                                    // fault: out-of-bounds
  shared_with_host[past * (managed<int>(8) - shared_with_host)] = 1;  // fault: out-of-bounds
  memcpy(host, shared_with_host, 32 + 4 * past);                     // fault: out-of-bounds
  if (past) host[0] = *out;                                          // fault: invalid-pointer
  cudaMemcpy(out + 17 * past, host, 64, cudaMemcpyHostToDevice);     // fault: out-of-bounds
  cudaMemcpyToSymbol(table, host, 32, 4 * past);                     // fault: out-of-bounds
  cudaGetLastError();
}
