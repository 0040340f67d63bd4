// The steps of mbarriers, of a cluster's barrier, and of the groups of bulk copies and matrix products.
//
// No wait blocks. One that fails is repeated by a loop in the kernel, which yields as any polling loop does, and so is
// found to be stuck in the same way.
#pragma once

#include "emu/core/scheduler/cluster.h"

namespace warpsan::emu {

// The arguments of __warpsan_sync_step().
struct SyncStep {
  const Site* site = nullptr;
  SyncOp op{};
  void* barrier = nullptr;
  unsigned count = 0;
  int bytes = 0;
  Order order{};
  Scope scope{};
};

// An asynchronous operation has delivered so many bytes to a barrier that is valid.
void complete_bytes(Cluster& cluster, void* barrier, std::uint32_t bytes);

}  // namespace warpsan::emu
