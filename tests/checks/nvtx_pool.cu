// A pool that is described with NVTX's memory annotations.
#include <nvtx3/nvToolsExtMem.h>

#include "support.cuh"

nvtxMemHeapHandle_t register_heap(void* start, size_t bytes) {
  const nvtxMemVirtualRangeDesc_t range{bytes, start};
  nvtxMemHeapDesc_t heap{};
  heap.usage = NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR;
  heap.type = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
  heap.typeSpecificDescSize = sizeof range;
  heap.typeSpecificDesc = &range;
  return nvtxMemHeapRegister(nullptr, &heap);
}

int* take(nvtxMemHeapHandle_t heap, int* start, size_t count) {
  const nvtxMemVirtualRangeDesc_t range{count * sizeof(int), start};
  nvtxMemRegionsRegisterBatch_t batch{};
  batch.regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
  batch.heap = heap;
  batch.regionCount = 1;
  batch.regionDescElementSize = sizeof range;
  batch.regionDescElements = &range;
  nvtxMemRegionsRegister(nullptr, &batch);
  return start;
}

void resize(int* start, size_t count) {
  const nvtxMemVirtualRangeDesc_t range{count * sizeof(int), start};
  nvtxMemRegionsResizeBatch_t batch{};
  batch.regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
  batch.regionDescCount = 1;
  batch.regionDescElementSize = sizeof range;
  batch.regionDescElements = &range;
  nvtxMemRegionsResize(nullptr, &batch);
}

void give_back(int* start) {
  const nvtxMemRegionRef_t region{start};
  nvtxMemRegionsUnregisterBatch_t batch{};
  batch.refType = NVTX_MEM_REGION_REF_TYPE_POINTER;
  batch.refCount = 1;
  batch.refElementSize = sizeof region;
  batch.refElements = &region;
  nvtxMemRegionsUnregister(nullptr, &batch);
}

__global__ void overruns(int* block) { block[threadIdx.x] = 1; }  // fault: out-of-bounds

__global__ void uses_returned_block(int* block) { *block = 1; }  // fault: out-of-bounds

__global__ void uses_reset_heap(int* block) { *block = 1; }  // fault: out-of-bounds

__global__ void fills(int* block) { block[threadIdx.x] = 1; }

int main(int argc, char** argv) {
  if (argc > 1 && argv[1][0] == 'n') nvtxMemPermissionsCreate(nullptr, 0);  // lacks: nvtxMemPermissionsCreate
  const bool fixed = argc > 1;
  int* pool = unwritten<int>(256);
  const nvtxMemHeapHandle_t heap = register_heap(pool, 256 * sizeof(int));
  int *first = take(heap, pool, 8), *second = take(heap, pool + 64, 8);

  if (fixed) resize(first, 9);
  overruns<<<1, 9>>>(first);
  cudaDeviceSynchronize();
  if (!fixed) give_back(first);
  uses_returned_block<<<1, 1>>>(first);
  cudaDeviceSynchronize();
  if (!fixed) nvtxMemHeapReset(nullptr, heap);
  uses_reset_heap<<<1, 1>>>(second);
  cudaDeviceSynchronize();

  nvtxMemHeapUnregister(nullptr, heap);
  fills<<<1, 256>>>(pool);
  cudaDeviceSynchronize();
}
