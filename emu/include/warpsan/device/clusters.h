// What a thread can ask about its cluster. Launches with clusters are refused, and in any other launch each block is a
// cluster by itself.
#pragma once

#include <warpsan/device/builtin_variables.h>
#include <warpsan/device/memory.h>

WARPSAN_DEVICE unsigned __clusterDimIsSpecified() { return 0; }
WARPSAN_DEVICE dim3 __clusterDim() { return {1, 1, 1}; }
WARPSAN_DEVICE dim3 __clusterRelativeBlockIdx() { return {0, 0, 0}; }
WARPSAN_DEVICE dim3 __clusterGridDimInClusters() { return gridDim; }
WARPSAN_DEVICE dim3 __clusterIdx() { return blockIdx; }
WARPSAN_DEVICE unsigned __clusterRelativeBlockRank() { return 0; }
WARPSAN_DEVICE unsigned __clusterSizeInBlocks() { return 1; }

WARPSAN_DEVICE unsigned __isCtaShared(const void* address) { return __isShared(address); }
WARPSAN_DEVICE unsigned __cluster_query_shared_rank(const void* /*address*/) { return 0; }
WARPSAN_DEVICE void* __cluster_map_shared_rank(const void* address, unsigned rank) {
  if (rank != 0) __warpsan_unsupported("the shared memory of another block in a cluster");
  return const_cast<void*>(address);
}
WARPSAN_DEVICE uint2 __cluster_map_shared_multicast(const void* /*address*/, unsigned /*blocks*/) {
  __warpsan_unsupported("multicast to the blocks of a cluster");
}

WARPSAN_DEVICE void __cluster_barrier_arrive() { __warpsan_unsupported("cluster barriers"); }
WARPSAN_DEVICE void __cluster_barrier_arrive_relaxed() { __warpsan_unsupported("cluster barriers"); }
WARPSAN_DEVICE void __cluster_barrier_wait() { __warpsan_unsupported("cluster barriers"); }
