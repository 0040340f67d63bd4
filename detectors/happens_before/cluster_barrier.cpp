#include "detectors/happens_before/cluster_barrier.h"

#include "detectors/happens_before/block_state.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/scheduler/cluster.h"

namespace warpsan::emu::hooks {

using namespace detect;

void on_cluster_barrier_reached(LaneGroup lanes, Order order) {
  BlockState& state = state_of(lanes.first());
  ClusterBarrier::Phase& open = state.cluster_barrier.open;
  if (releases(order)) {
    open.released.join(state.sync);
    return state.contribute(lanes, open.released);
  }
  open.executed.join(state.snapshot(lanes));
  open.released.performed.join(state.performed_for(lanes));
  open.released.acquired.join(state.released_by_fences(lanes, Scope::cluster));
}

void on_init_fence(LaneGroup lanes) {
  BlockState& state = state_of(lanes.first());
  state.acquire(lanes, {.performed = state.snapshot(lanes)});
}

void on_cluster_barrier(Cluster& cluster) {
  ClusterBarrier::Phase all = state_of(*cluster.blocks().front()).cluster_barrier.ended;
  for (const auto& block : cluster.blocks()) {
    BlockState& state = state_of(*block);
    ClusterBarrier::Phase open = std::exchange(state.cluster_barrier.open, {});
    for (unsigned warp = 0; warp < block->warp_count(); ++warp) {
      const LaneGroup existing = state.whole_warp(warp);
      const LaneMask exited = existing.mask & ~block->warp(warp).live & ~block->warp(warp).at_cluster_barrier;
      if (exited != 0) state.contribute({existing.warp, exited}, open.released);
    }
    all.released.join(open.released);
    all.executed.join(open.executed);
  }
  all.executed.join(all.released.acquired);
  all.executed.join(all.released.performed);
  for (const auto& block : cluster.blocks()) state_of(*block).cluster_barrier.ended = all;
}

void on_cluster_barrier_passed(LaneGroup lanes, const Site& site) {
  BlockState& state = state_of(lanes.first());
  ClusterBarrier& barrier = state.cluster_barrier;
  state.acquire(lanes, barrier.ended.released);
  barrier.outlived = barrier.ended.executed;
  barrier.last_wait = &site;
  state.split_barriers.forget_failed_waits(lanes);
}

}  // namespace warpsan::emu::hooks
