// Faults that are made through the driver API, and in its virtual memory.
#include <cstring>

#include "virtual_memory.h"

__global__ void past_the_mapping(int* p) { *p = 1; }  // fault: out-of-bounds
__global__ void before_access(int* p) { *p = 1; }  // fault: out-of-bounds
__global__ void after_unmapping(int* p) { *p = 1; }  // fault: use-after-free
__global__ void into_read_only(int* p) { *p = 1; }  // fault: invalid-pointer
__global__ void from_new_memory(int* p) { *p += 1; }  // fault: uninitialized-read
__global__ void after_its_context(int* p) { *p = 1; }  // fault: use-after-free
__global__ void beside_a_fill(int* p) { *p = 1; }  // fault: race

void virtual_memory(bool fixed) {
  CUdeviceptr range;
  cuMemAddressReserve(&range, 4 * kChunk, 0, 0, 0);
  map_chunk(range);
  if (fixed) allow(range, kChunk);
  before_access<<<1, 1>>>(words_at(range));
  allow(range, kChunk);
  past_the_mapping<<<1, 1>>>(words_at(range + kChunk) - fixed);
  if (cuMemsetD8(range + kChunk - 8, 0, fixed ? 8 : 9) != CUDA_SUCCESS) std::puts("refused");  // fault: out-of-bounds
  cuMemsetD32(range, 5, 1);
  cuCtxSynchronize();
  if (!fixed) allow(range, kChunk, CU_MEM_ACCESS_FLAGS_PROT_READ);
  into_read_only<<<1, 1>>>(words_at(range));

  if (!fixed) cuMemUnmap(range, kChunk);
  after_unmapping<<<1, 1>>>(words_at(range));
  if (!fixed) map_chunk(range);
  allow(range, kChunk);
  from_new_memory<<<1, 1>>>(words_at(range));
  cuMemUnmap(range, kChunk);
  if (!fixed && cuMemFree(range) != CUDA_SUCCESS) std::puts("refused");  // fault: invalid-free
  cuMemAddressFree(range, 4 * kChunk);
}

void contexts_and_streams(bool fixed) {
  CUcontext own;
  CUdeviceptr memory;
  CUstream stream;
  cuCtxCreate(&own, nullptr, 0, 0);
  cuMemAlloc(&memory, 4);
  cuStreamCreate(&stream, fixed ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
  cuMemsetD32Async(memory, 0, 1, stream);  // fault: race
  beside_a_fill<<<1, 1>>>(words_at(memory));
  if (!fixed) cuCtxDestroy(own);
  after_its_context<<<1, 1>>>(words_at(memory));
  cuMemAlloc(&memory, fixed ? 4 : 0);  // fault: api-error
}

// The compiler does not take a driver call for code that may have written the memory.
__global__ void from_pinned(int* p) { *p += 1; }  // fault: uninitialized-read

void pinned_memory(bool fixed) {
  void* pinned;
  CUdeviceptr on_device;
  cuMemAllocHost(&pinned, 4);
  cuMemHostGetDevicePointer(&on_device, pinned, 0);
  if (fixed) std::memset(pinned, 0, 4);
  from_pinned<<<1, 1>>>(words_at(on_device));
}

int main(int count, char**) {
  cudaSetDevice(0);
  virtual_memory(count > 1);
  contexts_and_streams(count > 1);
  pinned_memory(count > 1);
  return cuCtxSynchronize();
}
