// Reserving addresses, and mapping memory to them.
#include "virtual_memory.h"

__global__ void count_from(int* values, int first) { values[threadIdx.x] = first + threadIdx.x; }

int main() {
  cudaSetDevice(0);
  int supported;
  size_t granularity, before, after, bytes;
  unsigned long long access;
  CUdeviceptr range, other, base;
  CUmemGenericAllocationHandle memory, again;
  cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0);
  VALUE(supported);
  SHOW(cuMemGetAllocationGranularity(&granularity, &kOnDevice, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
  VALUE(granularity);

  // Addresses take no memory.
  SHOW(cuMemAddressReserve(&range, 100, 0, 0, 0));
  SHOW(cuMemAddressReserve(&range, kChunk, 3, 0, 0));
  cuMemGetInfo(&before, &bytes);
  SHOW(cuMemAddressReserve(&other, size_t{128} << 30, 0, 0, 0));
  cuMemGetInfo(&after, &bytes);
  VALUE(before - after < kChunk * 64);
  SHOW(cuMemAddressFree(other, size_t{128} << 30));
  SHOW(cuMemAddressReserve(&other, 2 * kChunk, 64 * kChunk, 0, 0));
  VALUE(other % (64 * kChunk));
  SHOW(cuMemAddressReserve(&range, 4 * kChunk, 0, 0, 0));
  VALUE(range % kChunk);

  SHOW(cuMemCreate(&memory, 100, &kOnDevice, 0));
  SHOW(cuMemCreate(&memory, size_t{1} << 40, &kOnDevice, 0));
  SHOW(cuMemCreate(&memory, 2 * kChunk, &kOnDevice, 0));
  SHOW(allow(range, 2 * kChunk));
  SHOW(cuMemMap(range + 4096, 2 * kChunk, 0, memory, 0));
  SHOW(cuMemMap(range, kChunk, 0, memory, 0));
  SHOW(cuMemMap(range, kChunk, kChunk, memory, 0));
  SHOW(cuMemMap(range, 2 * kChunk, 0, memory, 0));
  SHOW(cuMemCreate(&again, kChunk, &kOnDevice, 0));
  SHOW(cuMemMap(range + kChunk, kChunk, 0, again, 0));
  SHOW(cuMemRelease(again));
  map_chunk(range + 2 * kChunk);
  SHOW(cuMemGetAccess(&access, &kDevice, range));
  VALUE(access);
  SHOW(allow(range, kChunk));
  SHOW(allow(range, 4 * kChunk));
  SHOW(allow(range, 3 * kChunk));
  SHOW(cuMemGetAccess(&access, &kDevice, range + kChunk));
  VALUE(access);

  // Neighbouring mappings are one stretch of memory.
  count_from<<<1, 8>>>(words_at(range + 2 * kChunk) - 4, 10);
  print("across", words_at(range + 2 * kChunk) - 4, 8);
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, words_at(range));
  VALUE(attributes.type);
  cudaPointerGetAttributes(&attributes, words_at(range + 3 * kChunk));
  VALUE(attributes.type);
  SHOW(cuMemGetAddressRange(&base, &bytes, range + 2 * kChunk + 8));
  VALUE(base - range);
  VALUE(bytes);
  SHOW(cuMemRetainAllocationHandle(&again, words_at(range + kChunk)));
  VALUE(again == memory);
  SHOW(cuMemRelease(again));
  CUmemAllocationProp properties;
  SHOW(cuMemGetAllocationPropertiesFromHandle(&properties, memory));
  VALUE(properties.location.type);

  // The contents belong to the memory, and move with it.
  SHOW(cuMemAddressFree(range, 4 * kChunk));
  SHOW(cuMemUnmap(range, kChunk));
  SHOW(cuMemUnmap(range, 3 * kChunk));
  SHOW(cuMemUnmap(range, 3 * kChunk));
  SHOW(cuMemAddressFree(range, kChunk));
  SHOW(cuMemAddressFree(range, 4 * kChunk));
  SHOW(cuMemMap(other, 2 * kChunk, 0, memory, 0));
  SHOW(cuMemRelease(memory));
  SHOW(allow(other, 2 * kChunk, CU_MEM_ACCESS_FLAGS_PROT_READ));
  print("moved", words_at(other + 2 * kChunk) - 4, 4);

  // No context owns it.
  SHOW(cudaDeviceReset());
  print("after a reset", words_at(other + 2 * kChunk) - 4, 4);
  SHOW(cuMemUnmap(other, 2 * kChunk));
  SHOW(cuMemAddressFree(other, 2 * kChunk));
}
