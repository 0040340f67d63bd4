// The steps of an mbarrier, as accesses to its eight bytes. They race with its initialisation, and with any other use
// of that memory, but not with each other. happens_before/split_barriers.h says what they order.
#include "detectors/memory/requirements.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/uninitialized/origins.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::emu::hooks {

using namespace detect;

bool on_mbarrier_access(LaneGroup lanes, const SyncStep& step) {
  BlockState& state = state_of(lanes.first());
  // An attempt to wait that is repeated has nothing to add to the first.
  const auto repeats = [&](const Lane& lane) {
    const SyncStep* failed = state.split_barriers.failed_wait_of(lane);
    return failed != nullptr && failed->site == step.site && failed->barrier == step.barrier;
  };
  if (repeats(lanes.first()) && repeats(lanes.last())) return true;

  bool is_valid = true;
  const auto check = [&](Lane& lane) {
    const Object* object = validate(lane, *step.site, no_memory, step.barrier, step.site->size);
    is_valid = object != nullptr && object->space == Space::shared;
    if (!is_valid || state.operation->probing) return;
    if (step.op == SyncOp::wait_for_phase && lane.block->cluster.block_at(step.barrier) != lane.block)
      report_wait_in_another_block(lane, *step.site, *object);
    CurrentAccess current(lane, *step.site, *object);
    record(current, reinterpret_cast<std::uintptr_t>(step.barrier), step.site->size);
    if (current.met_unwritten)
      report_undefined_use(lane, *step.site, note_undefined(lane, *step.site, object, current.address));
  };
  // Two lanes stand for the rest: an access that races with any races with one of them, even if it is the other's own.
  const LaneMask ends = 1U << lanes.first().lane_id() | 1U << lanes.last().lane_id();
  LaneGroup(lanes.warp, state.are_ordered_alike(lanes) ? ends : lanes.mask).for_each(check);
  return is_valid;
}

void on_mbarrier_arrival(LaneGroup lanes, const SyncStep& step, unsigned parity) {
  SplitBarriers& barriers = state_of(*lanes.block().cluster.block_at(step.barrier)).split_barriers;
  // It releases nothing, but may end the phase.
  if (step.op == SyncOp::expect_bytes) return barriers.note_step(step.barrier, parity);
  barriers.arrive(lanes, step.barrier, parity, step.order, step.scope);
}

void on_failed_wait(LaneGroup lanes, const SyncStep& step) {
  BlockState& state = state_of(lanes.first());
  state.split_barriers.note_failed_wait(lanes, step);
  if (step.op == SyncOp::wait_for_phase) state.last_split_wait = step.site;
}

}  // namespace warpsan::emu::hooks
