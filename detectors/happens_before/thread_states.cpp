// The members of BlockState for the threads that release or acquire; see release_acquire.h.
#include <functional>

#include "detectors/happens_before/block_state.h"
#include "emu/core/scheduler/cluster.h"

namespace warpsan::detect {

using emu::Lane;

namespace {

// Joins one clock into those of a warp's lanes, which are mostly copies of each other. They then stay so.
class SharedJoin {
 public:
  explicit SharedJoin(const VectorClock& other) : other_(other), after_(other) {}

  void into(VectorClock& clock) {
    if (!clock.is_copy_of(before_)) {
      before_ = after_ = clock;
      after_.join(other_);
    }
    if (!clock.is_copy_of(after_)) clock = after_;
  }

 private:
  const VectorClock& other_;
  VectorClock before_, after_;
};

}  // namespace

template <class ClockOf>
void BlockState::join_clocks_of(emu::LaneGroup lanes, ClockOf clock_of, VectorClock& clock) const {
  const VectorClock* last = nullptr;
  lanes.for_each([&](const Lane& lane) {
    const ThreadState* own = own_state_of(lane);
    if (own == nullptr) return;
    const VectorClock& next = std::invoke(clock_of, own->sync);
    if (last == nullptr || !next.is_copy_of(*last)) clock.join(next);
    last = &next;
  });
}

void BlockState::acquire(emu::LaneGroup lanes, const ThreadSync& from) {
  SharedJoin acquired(from.acquired), performed(from.performed);
  const bool has_more = !from.released.empty() || !from.observed.empty() || !from.out_of_scope.empty();
  lanes.for_each([&](const Lane& lane) {
    ThreadSync& own = sync_of(lane);
    acquired.into(own.acquired);
    performed.into(own.performed);
    if (has_more) own.join_fence_patterns(from);
  });
}

void BlockState::separate_lanes(unsigned warp_index) {
  joint_warps_ &= ~(1U << warp_index);
  const std::optional<JointRelease> joint = std::exchange(warps_[warp_index].joint, std::nullopt);
  for (const Lane& lane : lanes_of(warp_index)) sync_of(lane) = joint->sync_of_lane(lane.lane_id());
}

ThreadState& BlockState::of(const Lane& lane) {
  if (has_bit(joint_warps_, lane.warp())) separate_lanes(lane.warp());
  lanes_.resize(block->lanes().size());
  warps_with_lane_states_ |= 1U << lane.warp();
  if (lanes_[lane.rank] == nullptr) lanes_[lane.rank] = std::make_unique<ThreadState>();
  return *lanes_[lane.rank];
}

ThreadSync& BlockState::sync_of(const Lane& lane) {
  has_lane_sync_ = true;
  return of(lane).sync;
}

// No tick is renumbered while the launch runs.
std::uint64_t BlockState::time_of(Epoch epoch) const {
  return (activity->first_time + (epoch.tick() - activity->first_tick)).steps;
}

VectorClock BlockState::acquired_by_block() const {
  VectorClock clock = sync.acquired;
  clock.join(operation->happened_before.clock);
  return clock;
}

// Those that all the warp's lanes have passed.
void BlockState::add_barriers(VectorClock& clock, unsigned warp_index) const {
  if (barriers_passed != 0) clock.raise(clock_key::block(*activity, block->number), time_of(barrier_epoch));
  if (operation->segment->first != activity->first_tick)
    clock.raise(clock_key::grid(*activity), time_of(epoch_at(operation->segment->first)));
  if (const Epoch in_warp = warps_[warp_index].barrier_epoch; in_warp > barrier_epoch)
    clock.raise(clock_key::warp(*activity, block->number, warp_index), time_of(in_warp));
}

VectorClock BlockState::snapshot(const Lane& lane) {
  VectorClock clock = acquired_by_block();
  if (const ThreadState* own = own_state_of(lane)) clock.join(own->sync.acquired);
  if (operation->met_others) drop_redundant_entries(clock);
  if (activity->kind == Activity::Kind::call) {
    // A position has only one tick, so its release cannot be told from its later accesses, and covers those too.
    const EpochOwner self(epoch_of(lane));
    clock.raise(clock_key::thread(*activity, self.block, self.thread), (self.time + 1).steps);
    return clock;
  }

  advance();
  clock.raise(clock_key::thread(*activity, block->number, lane.rank), time_of(now));
  add_barriers(clock, lane.warp());
  const WarpState& warp = warps_[lane.warp()];
  for (unsigned other = 0; warp.has_matrix && other < emu::kWarpSize; ++other) {
    if (const Epoch seen = (*warp.seen)[lane.lane_id()][other]; seen > barrier_epoch)
      clock.raise(clock_key::thread(*activity, block->number, lane.warp() * emu::kWarpSize + other), time_of(seen));
  }
  return clock;
}

VectorClock BlockState::snapshot(emu::LaneGroup lanes) {
  VectorClock clock;
  if (is_in_call() || lanes.size() == 1 || lanes.mask != whole_warp(lanes.warp_index()).mask) {
    lanes.for_each([&](const Lane& lane) { clock.join(snapshot(lane)); });
    return clock;
  }
  // One entry stands for the whole warp.
  clock = acquired_by_block();
  join_clocks_of(lanes, &ThreadSync::acquired, clock);
  if (operation->met_others) drop_redundant_entries(clock);
  advance();
  add_barriers(clock, lanes.warp_index());
  clock.raise(clock_key::warp(*activity, block->number, lanes.warp_index()), time_of(now));
  return clock;
}

void BlockState::contribute(emu::LaneGroup lanes, ThreadSync& barrier) {
  if (has_bit(joint_warps_, lanes.warp_index())) separate_lanes(lanes.warp_index());
  lanes.for_each([&](const Lane& lane) {
    if (const ThreadState* own = own_state_of(lane)) barrier.join_fence_patterns(own->sync);
  });
  barrier.acquired.join(snapshot(lanes));
  barrier.performed.join(performed_for(lanes));
}

VectorClock BlockState::released_by_fences(emu::LaneGroup lanes, Scope scope) {
  if (has_bit(joint_warps_, lanes.warp_index())) separate_lanes(lanes.warp_index());
  VectorClock clock = sync.released[scope];
  join_clocks_of(lanes, [&](const ThreadSync& own) -> const VectorClock& { return own.released[scope]; }, clock);
  return clock;
}

VectorClock BlockState::performed_for(emu::LaneGroup lanes) const {
  VectorClock clock = sync.performed;
  join_clocks_of(lanes, &ThreadSync::performed, clock);
  return clock;
}

VectorClock BlockState::own_accesses_of(unsigned first_warp, unsigned count) {
  advance();
  VectorClock clock;
  for (unsigned warp = first_warp; warp < first_warp + count; ++warp)
    clock.raise(clock_key::warp(*activity, block->number, warp), time_of(now));
  return clock;
}

bool BlockState::are_ordered_alike(emu::LaneGroup lanes) const {
  const ThreadState* of_first = own_state_of(lanes.first());
  const VectorClock first = of_first != nullptr ? of_first->sync.acquired : VectorClock();
  bool are_alike = !warps_[lanes.warp_index()].has_matrix && !is_in_call();
  lanes.for_each([&](const Lane& lane) {
    const ThreadState* own = own_state_of(lane);
    are_alike &= own != nullptr ? own->sync.acquired.is_copy_of(first) : first.empty();
  });
  return are_alike;
}

bool BlockState::try_fence_jointly(unsigned warp_index, emu::LaneMask lanes, Order order, Scope scope) {
  WarpState& warp = warps_[warp_index];
  const std::span<Lane> all = lanes_of(warp_index);
  const bool acquires_something = acquires(order) && !sync.observed.empty();
  if (activity->kind != Activity::Kind::launch || !releases(order) || scope == Scope::thread || lanes != mask_of(all) ||
      all.size() == 1 || acquires_something || warp.joint || warp.has_matrix ||
      has_bit(warps_with_lane_states_, warp_index))
    return false;

  VectorClock common = acquired_by_block();
  if (operation->met_others) drop_redundant_entries(common);
  advance();
  add_barriers(common, warp_index);
  warp.joint.emplace(
      std::move(common),
      JointRelease::Fence{.first_thread_key = clock_key::thread(*activity, block->number, all.front().rank),
                          .warp_key = clock_key::warp(*activity, block->number, warp_index),
                          .lane_count = static_cast<unsigned>(all.size()),
                          .time = time_of(now),
                          .scope = scope});
  joint_warps_ |= 1U << warp_index;
  return true;
}

void BlockState::fence(const Lane& lane, Order order, Scope scope) {
  if (scope == Scope::thread || order == Order::relaxed) return;
  ThreadSync& own = sync_of(lane);
  if (acquires(order)) {
    own.observed.add_to(own.acquired, scope);
    sync.observed.add_to(own.acquired, scope);
  }
  if (releases(order)) own.released.join(snapshot(lane), scope);
}

bool BlockState::has_released(const Lane& lane, std::uintptr_t address) {
  const ThreadState* own = find(lane);
  return !sync.released.empty() ||
         (own != nullptr && (!own->sync.released.empty() || own->released_at.contains(address)));
}

Membership BlockState::membership() const {
  const auto peers = block->cluster.blocks();
  return {.block = clock_key::block(*activity, block->number),
          .cluster = peers.size() > 1 ? clock_key::cluster(*activity, peers.front()->number) : 0,
          .device = clock_key::stream(activity->stream->device),
          .activity = activity,
          .runs_alone = unfinished_activity_count() == 1};
}

}  // namespace warpsan::detect
