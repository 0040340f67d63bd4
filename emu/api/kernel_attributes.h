// What the program can ask about a kernel and set for it, and how many of its blocks fit on the device.
#pragma once

#include <optional>

#include "emu/api/call.h"

namespace warpsan::api {

struct KernelSettings {
  std::optional<std::size_t> max_dynamic_shared_bytes;
  int carveout = cudaSharedmemCarveoutDefault;
  bool occupancy_was_asked = false;

  emu::Dim3 required_cluster{0, 0, 0};  // unless the source gives one
  bool allows_large_clusters = false;
  int cluster_scheduling_policy = cudaClusterSchedulingPolicyDefault;
};
KernelSettings& kernel_settings(const emu::Kernel& kernel);

// The kernel with this host stub, compiled if it was deferred.
const emu::Kernel& kernel_of(const void* stub);

std::size_t max_threads(const emu::Kernel& kernel);
std::size_t max_dynamic_shared_bytes(const emu::Kernel& kernel);
// On one multiprocessor.
int resident_blocks(const emu::Kernel& kernel, std::size_t threads, std::size_t shared_bytes);

}  // namespace warpsan::api
