#include "emu/core/instructions/sync_steps.h"

#include "emu/abi/entry_points.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/instructions/mbarrier.h"

namespace warpsan::emu {
namespace {

using StepResults = PerLane<std::uint64_t>;

LaneGroup whole_warp_of(LaneGroup lanes) { return {lanes.warp, lanes.block().warp(lanes.warp_index()).live}; }

void arrive_at_mbarrier(LaneGroup lanes, const SyncStep& step, StepResults& results) {
  const auto arrivals = static_cast<std::int32_t>(step.count % (1U << kMbarrierCountBits));
  // The detectors hear of the lanes together, unless a phase may end before the last has arrived.
  const Mbarrier before = Mbarrier::at(step.barrier);
  const bool are_in_one_phase = std::int64_t{arrivals} * lanes.size() <= before.pending_arrivals;
  const bool orders = step.op != SyncOp::arrive_after_copies;
  if (are_in_one_phase && orders) hooks::on_mbarrier_arrival(lanes, step, before.parity);
  lanes.for_each([&](Lane& lane) {
    Mbarrier barrier = Mbarrier::at(step.barrier);
    if (!orders) {
      // The bytes have moved already, so the copies arrive at once.
      hooks::on_async_copies_handed_over(lane, std::exchange(lane.block->async_copies_of(lane).in_flight, {}),
                                         step.barrier, barrier.parity);
    } else if (!are_in_one_phase) {
      hooks::on_mbarrier_arrival(LaneGroup(lane), step, barrier.parity);
    }
    results[lane.lane_id()] = barrier.word();
    barrier.pending_bytes += step.bytes;
    barrier.pending_arrivals -= arrivals;
    if (step.op == SyncOp::arrive_and_drop) barrier.expected_arrivals -= arrivals;
    barrier.store_at(step.barrier);
  });
  lanes.block().cluster.note_synchronisation();
}

// Each of these two returns the lanes whose wait has succeeded.
LaneMask wait_at_mbarrier(LaneGroup lanes, const SyncStep& step) {
  // A wait at a barrier that does not exist has been reported, and would never end.
  if (!hooks::on_mbarrier_access(lanes, step)) return lanes.mask;
  const unsigned open = Mbarrier::at(step.barrier).parity;
  if (open == step.count % 2) return 0;
  hooks::on_mbarrier_passed(lanes, step, open);
  return lanes.mask;
}

LaneMask try_to_wait(LaneGroup lanes, const SyncStep& step) {
  if (step.op == SyncOp::wait_for_phase) return wait_at_mbarrier(lanes, step);
  if (step.op == SyncOp::product_start) {
    if (lanes.block().warp(lanes.warp_index()).is_at_product) return 0;
    hooks::on_product_started(lanes);
    return lanes.mask;
  }
  return lanes.block().cluster.try_wait(lanes, *step.site);
}

void take_step(LaneGroup lanes, const SyncStep& step, StepResults& results) {
  Cluster& cluster = lanes.block().cluster;
  LaneMask succeeded = lanes.mask;
  lanes.for_each([&](const Lane& lane) { results[lane.lane_id()] = 0; });
  switch (step.op) {
    case SyncOp::arrive:
    case SyncOp::arrive_and_drop:
    case SyncOp::arrive_after_copies:
      if (hooks::on_mbarrier_access(lanes, step)) arrive_at_mbarrier(lanes, step, results);
      break;
    case SyncOp::expect_bytes: {
      SyncStep no_arrival = step;
      no_arrival.count = 0;
      if (hooks::on_mbarrier_access(lanes, step))
        lanes.for_each([&](Lane& lane) { arrive_at_mbarrier(LaneGroup(lane), no_arrival, results); });
      break;
    }
    case SyncOp::wait_for_phase:
    case SyncOp::cluster_wait:
    case SyncOp::product_start:
      succeeded = try_to_wait(lanes, step);
      for (const unsigned lane_id : SetBits(succeeded)) {
        results[lane_id] = 1;
        lanes.warp[lane_id].synchronisations_seen = 0;
      }
      if (succeeded != lanes.mask) hooks::on_failed_wait({lanes.warp, lanes.mask & ~succeeded}, step);
      break;
    case SyncOp::cluster_arrive:
      if (!cluster.arrive(lanes, step.order)) hooks::on_second_arrival(lanes, *step.site);
      break;
    case SyncOp::init_fence: hooks::on_init_fence(lanes); break;
    case SyncOp::proxy_fence: hooks::on_proxy_fence(lanes, *step.site); break;
    case SyncOp::bulk_commit: lanes.for_each(hooks::on_bulk_commit); break;
    case SyncOp::bulk_wait:
    case SyncOp::bulk_wait_for_reads: lanes.for_each([&](Lane& lane) { hooks::on_bulk_wait(lane, step); }); break;
    case SyncOp::product_fence: hooks::on_product_fence(whole_warp_of(lanes)); break;
    case SyncOp::product_commit: hooks::on_product_commit(whole_warp_of(lanes)); break;
    case SyncOp::product_wait: hooks::on_product_wait(whole_warp_of(lanes), step.count); break;
    case SyncOp::hold_accumulators:
    case SyncOp::touch_accumulators: return hooks::on_accumulators(lanes, step);
    case SyncOp::should_yield:
      // While nothing happens, a loop that gives up after so many attempts should get there soon.
      return lanes.for_each([&](Lane& lane) {
        const std::uint64_t now = cluster.synchronisations();
        results[lane.lane_id()] = std::exchange(lane.synchronisations_seen, now) != now ? 1 : 0;
      });
  }
  for (Observer* observer : lane_observers) {
    for (const unsigned lane_id : SetBits(succeeded)) observer->on_sync_step(lanes.warp[lane_id], step);
    for (const unsigned lane_id : SetBits(lanes.mask & ~succeeded)) observer->on_failed_wait(lanes.warp[lane_id], step);
  }
}

}  // namespace

void complete_bytes(Cluster& cluster, void* barrier, std::uint32_t bytes) {
  Mbarrier state = Mbarrier::at(barrier);
  state.pending_bytes -= static_cast<std::int32_t>(bytes);
  state.store_at(barrier);
  cluster.note_synchronisation();
}

std::uint64_t __warpsan_rt_sync_step(Lane* lane, const Site* site, SyncOp op, void* barrier, unsigned count, int bytes,
                                     Order order, Scope scope) {
  StepResults results;
  take_step(LaneGroup(*lane), {site, op, barrier, count, bytes, order, scope}, results);
  return results[lane->lane_id()];
}

// Lanes with the same operands take the step as one group.
void __warpsan_warp_sync_step(WarpHeader* warp, const Site* site, SyncOp op, Order order, Scope scope,
                              LaneMask active) {
  WarpOperands& operands = *warp->operands;
  const auto operands_of = [&](unsigned lane_id) {
    return std::tuple(operands.addresses[lane_id], operands.rows[0][lane_id], operands.rows[1][lane_id]);
  };
  StepResults results;
  for (LaneMask left = active; left != 0;) {
    const auto first = operands_of(std::countr_zero(left));
    LaneMask alike = 0;
    for (const unsigned lane_id : SetBits(left)) alike |= operands_of(lane_id) == first ? 1U << lane_id : 0;
    const auto [barrier, count, bytes] = first;
    take_step({warp->lanes, alike},
              {site, op, reinterpret_cast<void*>(barrier), count, static_cast<int>(bytes), order, scope}, results);
    left &= ~alike;
  }
  for (const unsigned lane_id : SetBits(active)) {
    operands.rows[0][lane_id] = static_cast<std::uint32_t>(results[lane_id]);
    operands.rows[1][lane_id] = results[lane_id] >> 32;
  }
}

}  // namespace warpsan::emu
