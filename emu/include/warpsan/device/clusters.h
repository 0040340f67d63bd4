// Thread block clusters. In a launch without any, each block is a cluster by itself.
#pragma once

#include <warpsan/device/builtin_variables.h>
#include <warpsan/device/memory.h>

WARPSAN_DEVICE unsigned __clusterDimIsSpecified() { return __warpsan_register(warpsan::Register::explicit_cluster); }
WARPSAN_DEVICE dim3 __clusterDim() {
  return dim3(__warpsan_register(warpsan::Register::cluster_width),
              __warpsan_register(warpsan::Register::cluster_height),
              __warpsan_register(warpsan::Register::cluster_depth));
}
WARPSAN_DEVICE dim3 __clusterRelativeBlockIdx() {
  const dim3 shape = __clusterDim();
  return {blockIdx.x % shape.x, blockIdx.y % shape.y, blockIdx.z % shape.z};
}
WARPSAN_DEVICE dim3 __clusterGridDimInClusters() {
  const dim3 shape = __clusterDim();
  return {gridDim.x / shape.x, gridDim.y / shape.y, gridDim.z / shape.z};
}
WARPSAN_DEVICE dim3 __clusterIdx() {
  const dim3 shape = __clusterDim();
  return {blockIdx.x / shape.x, blockIdx.y / shape.y, blockIdx.z / shape.z};
}
WARPSAN_DEVICE unsigned __clusterRelativeBlockRank() { return __warpsan_register(warpsan::Register::cluster_rank); }
WARPSAN_DEVICE unsigned __clusterSizeInBlocks() {
  const dim3 shape = __clusterDim();
  return shape.x * shape.y * shape.z;
}

WARPSAN_DEVICE unsigned __isCtaShared(const void* address) { return __isShared(address); }
WARPSAN_DEVICE unsigned __cluster_query_shared_rank(const void* address) {
  return __cvta_generic_to_shared(address) >> warpsan::kBlockRankShift;
}
WARPSAN_DEVICE void* __cluster_map_shared_rank(const void* address, unsigned rank) {
  __warpsan_require(address, 1, warpsan::Window::shared);
  const size_t window = size_t{1} << warpsan::kBlockRankShift;
  return __cvta_shared_to_generic(rank * window + __cvta_generic_to_shared(address) % window);
}
WARPSAN_DEVICE uint2 __cluster_map_shared_multicast(const void* /*address*/, unsigned /*blocks*/) {
  __warpsan_unsupported("a pointer that stands for several blocks of a cluster");
}

namespace warpsan {
namespace device {

template <SyncOp op, Order order>
WARPSAN_DEVICE bool cluster_barrier_step() {
  return __warpsan_sync_step(op, nullptr, 0, 0, order, Scope::cluster) != 0;
}

}  // namespace device
}  // namespace warpsan

WARPSAN_DEVICE void __cluster_barrier_arrive() {
  warpsan::device::cluster_barrier_step<warpsan::SyncOp::cluster_arrive, warpsan::Order::release>();
}
WARPSAN_DEVICE void __cluster_barrier_arrive_relaxed() {
  warpsan::device::cluster_barrier_step<warpsan::SyncOp::cluster_arrive, warpsan::Order::relaxed>();
}
WARPSAN_DEVICE void __cluster_barrier_wait() {
  while (!warpsan::device::cluster_barrier_step<warpsan::SyncOp::cluster_wait, warpsan::Order::acquire>()) {
  }
}
