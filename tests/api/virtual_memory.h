// Steps that the programs about virtual memory share.
#pragma once

#include "show_driver.h"

constexpr size_t kChunk = size_t{2} << 20;
constexpr CUmemLocation kDevice = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
constexpr CUmemAllocationProp kOnDevice = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, kDevice};

inline int* words_at(CUdeviceptr address) { return reinterpret_cast<int*>(address); }

inline CUresult allow(CUdeviceptr address, size_t bytes, CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE) {
  const CUmemAccessDesc access = {kDevice, flags};
  return cuMemSetAccess(address, bytes, &access, 1);
}

// Maps a chunk of new memory that lasts until it is unmapped.
inline void map_chunk(CUdeviceptr address) {
  CUmemGenericAllocationHandle memory;
  cuMemCreate(&memory, kChunk, &kOnDevice, 0);
  cuMemMap(address, kChunk, 0, memory, 0);
  cuMemRelease(memory);
}
