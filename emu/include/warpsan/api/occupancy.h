// The search for a block size, which the runtime and driver APIs share. Plain C++11.
#pragma once

#include <cuda_runtime_api.h>

namespace warpsan {

// Picks the largest block size among those that keep the most threads resident.
template <class SharedBytesOf>
cudaError_t best_block_size(int* minGridSize, int* blockSize, const void* kernel, SharedBytesOf sharedBytesOf,
                            int blockSizeLimit, unsigned flags) {
  if (minGridSize == nullptr || blockSize == nullptr) return cudaErrorInvalidValue;
  cudaFuncAttributes attributes;
  int multiprocessors = 0;
  cudaError_t error = ::cudaFuncGetAttributes(&attributes, kernel);
  if (error == cudaSuccess) error = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  if (error != cudaSuccess) return error;

  const bool limited = blockSizeLimit > 0 && blockSizeLimit < attributes.maxThreadsPerBlock;
  int mostThreads = *minGridSize = *blockSize = 0;
  for (int size = limited ? blockSizeLimit : attributes.maxThreadsPerBlock; size > 0; size = (size - 1) / 32 * 32) {
    int blocks = 0;
    error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, size, sharedBytesOf(size), flags);
    if (error != cudaSuccess) return error;
    if (blocks * size > mostThreads) {
      mostThreads = blocks * size;
      *blockSize = size;
      *minGridSize = blocks * multiprocessors;
    }
  }
  return cudaSuccess;
}

}  // namespace warpsan
