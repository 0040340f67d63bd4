#include "detectors/happens_before/block_state.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "emu/core/events/hooks.h"
#include "emu/core/scheduler/cluster.h"
#include "emu/support/assertion.h"
#include "emu/support/bits.h"

namespace warpsan::detect {

using emu::Lane;

namespace {

// A block that outgrows its ticks gets four times as many, up to this.
constexpr unsigned kLongestSegmentShift = 16;

}  // namespace

void BlockState::prepare(emu::Block& watched) {
  block = &watched;
  operation = &state_of(watched.execution->operation);
  activity = operation->activity;
  const emu::Launch& launch = watched.execution->launch;
  is_exposed = launch.cluster.count() > 1 || (launch.kernel->code.traits & emu::KernelCode::kAsynchronous) != 0;
  left_out = activity->muted && !emu::Stream::several_were_created();
  const bool warp_barriers = (launch.kernel->code.traits & emu::KernelCode::kWarpBarriers) != 0;
  independence = warp_barriers ? Independence::of_warps : Independence::of_threads;
  if (activity->releases || activity->kind == Activity::Kind::call) independence = Independence::none;
  launch_epoch = activity->kind == Activity::Kind::launch ? epoch_at(activity->first_tick) : kEndOfTime;
  other_activities = {};
  // The cache is never cleared otherwise, since no tick comes twice.
  if (std::exchange(renumbered_at_, last_renumbering()) != last_renumbering()) strided_reads = {};
  forget_releases();
  first_tag = activity->contract != nullptr ? epoch_at(operation->segment->first) : Epoch();
  position_bits = activity->position_bits;
  roles_without_positions = 0;
  for (unsigned role = 0; activity->contract != nullptr && role < activity->contract->role_count; ++role) {
    roles_without_positions |= has_no_positions(*activity->contract, role) ? 1U << role : 0;
  }
  for (Lane& lane : watched.lanes()) {
    lane.detector_state = static_cast<FastState*>(this);
    lane.epoch_bits = (activity->kind == Activity::Kind::call ? first_tag : Epoch(0, lane.rank, 0)).bits();
  }
}

void BlockState::begin() {
  // In a Thrust call these stay empty, and each epoch comes whole from Lane::epoch_bits.
  now = {};
  segment_ = own_ticks_ = {};
  barrier_epoch = epoch_at(kFirstTick);
  held_read = {};
  if (activity->kind == Activity::Kind::launch) enter(*operation->segment);

  if (std::exchange(has_warp_state_, false)) {
    for (WarpState& warp : warps_) {
      warp.barrier_epoch = {};
      warp.last_members = 0;
      warp.has_matrix = false;
    }
  }
  for (const unsigned index : SetBits(std::exchange(joint_warps_, 0))) warps_[index].joint.reset();
  lanes_.clear();
  warps_with_lane_states_ = 0;
  has_lane_sync_ = false;
  sync = {};
  counted_barriers_.clear();
  if (activity->releases) forget_releases();
  waits_for_arrivals_ = false;
  tags = block->number * 7919;  // any odd step keeps different blocks' tags mostly apart
  barriers_passed = 0;
  last_barrier = last_split_wait = last_flag_read = last_release_read = last_reduction = nullptr;
}

void BlockState::forget_releases() {
  split_barriers = {};
  cluster_barrier = {};
  async_operations = {};
  proxy_fences = {};
  group_arrivals_ = {};
  unfenced_flags.clear();
}

void BlockState::resume() {
  // A probe must record nothing. With these values every inlined check fails, and the slow path sees that it probes.
  watermark = operation->probing ? Epoch() : operation->watermark;
  exclusive_since = operation->probing ? kEndOfTime : operation->exclusive_since;
  call_tags = operation->probing ? CallTags() : operation->call_tags;
}

// What the block acquired from other streams or the host happens before all that follows the launch.
void BlockState::end() {
  if (!operation->met_others) return;
  const std::scoped_lock guard(operation->lock);
  operation->acquired_from_others.join(sync.acquired);
  for (const auto& lane : lanes_) {
    if (lane != nullptr) operation->acquired_from_others.join(lane->sync.acquired);
  }
}

// Moves to this block's share of the segment, as if past a barrier.
void BlockState::enter(const Segment& segment) {
  const Tick first = segment.first + ((block->number - segment.first_block) << segment.block_shift);
  WARPSAN_DCHECK(segment.contains(first) && epoch_at(first) >= barrier_epoch);
  now = barrier_epoch = epoch_at(first);
  own_ticks_ = {first, first + (Tick{1} << segment.block_shift)};
  segment_ = {segment.first, segment.end};
}

void BlockState::advance() {
  if (activity->kind != Activity::Kind::launch) return;
  WARPSAN_DCHECK(owns(now));
  now = epoch_at(now.tick() + 1);
  if (owns(now)) return;
  const unsigned shift = std::countr_zero(own_ticks_.tick_count()) + 2;
  const Epoch last_barrier_epoch = barrier_epoch;
  enter(reserve_ticks(*activity, activity->kernel, block->number, 1, std::min(shift, kLongestSegmentShift)));
  barrier_epoch = last_barrier_epoch;
}

std::span<Lane> BlockState::lanes_of(unsigned warp_index) const {
  const std::span<Lane> from_first = block->lanes().subspan(std::size_t{warp_index} * emu::kWarpSize);
  return from_first.first(std::min<std::size_t>(emu::kWarpSize, from_first.size()));
}

void BlockState::pass_block_barrier(const emu::Site& site) {
  passed_split_barrier_ = std::exchange(waits_for_arrivals_, false);
  if (passed_split_barrier_) return sync.join(std::exchange(group_arrivals_, {}));
  last_barrier = &site;
  advance();
  barrier_epoch = now;
  ++barriers_passed;
  split_barriers.pass_block_barrier();
  for (const unsigned index : SetBits(std::exchange(joint_warps_, 0)))
    sync.join(std::exchange(warps_[index].joint, std::nullopt)->sync_of_warp());
  if (!std::exchange(has_lane_sync_, false)) return;
  for (const auto& lane : lanes_) {
    if (lane != nullptr) sync.join(std::exchange(lane->sync, {}));
  }
}

void BlockState::pass_warp_barrier(unsigned warp_index, std::uint32_t members) {
  advance();
  has_warp_state_ = true;
  WarpState& warp = warps_[warp_index];
  const std::span<Lane> lanes = lanes_of(warp_index);
  const emu::LaneMask existing = mask_of(lanes);
  members &= existing;
  const std::uint32_t live = members & block->warp(warp_index).live;
  warp.last_members = live;
  if (live != 0) warp.last_barrier = lanes[std::countr_zero(live)].site;
  if (members == existing) {
    warp.barrier_epoch = now;
    warp.has_matrix = false;
  } else {
    if (warp.seen == nullptr) warp.seen = std::make_unique<LaneMatrix>();
    if (!std::exchange(warp.has_matrix, true)) *warp.seen = {};
    // Each member's row becomes the join of all their rows, and they have all seen each other up to now.
    std::array<Epoch, emu::kWarpSize> row{};
    for (const unsigned i : SetBits(members)) {
      std::ranges::transform(row, (*warp.seen)[i], row.begin(), std::ranges::max);
    }
    for (const unsigned i : SetBits(members)) row[i] = now;
    for (const unsigned i : SetBits(live)) (*warp.seen)[i] = row;
  }

  if (has_bit(joint_warps_, warp_index)) separate_lanes(warp_index);
  if (!has_lane_sync_ || !has_bit(warps_with_lane_states_, warp_index)) return;
  ThreadSync merged;
  bool any = false;
  for (const unsigned i : SetBits(members)) {
    if (const ThreadState* lane = find(lanes[i])) {
      merged.join(lane->sync);
      any = true;
    }
  }
  for (const unsigned i : SetBits(any ? live : 0)) sync_of(lanes[i]) = merged;
}

void BlockState::reach_counted_barrier(emu::LaneGroup lanes, unsigned id) { contribute(lanes, counted_barriers_[id]); }

void BlockState::pass_counted_barrier(unsigned id, std::span<Lane* const> waiting) {
  const ThreadSync barrier = std::exchange(counted_barriers_[id], {});
  for (const Lane* lane : waiting) sync_of(*lane) = barrier;
}

void BlockState::reach_grid_barrier() {
  const std::scoped_lock guard(operation->lock);
  operation->at_grid_barrier.join(sync);
  operation->grid_barrier_is_split = passed_split_barrier_;
}

void BlockState::pass_grid_barrier() {
  sync = operation->past_grid_barrier;
  if (!passed_split_barrier_) enter(*operation->segment);
}

bool BlockState::ordered_in_block(const Lane& lane, Epoch previous) const {
  const unsigned thread = previous.thread();
  if (previous < barrier_epoch || thread == lane.rank) return true;
  if (thread / emu::kWarpSize != lane.warp()) return false;
  const WarpState& warp = warps_[lane.warp()];
  return previous < warp.barrier_epoch ||
         (warp.has_matrix && previous < (*warp.seen)[lane.lane_id()][thread % emu::kWarpSize]);
}

const emu::Site* BlockState::last_warp_barrier(const Lane& lane, unsigned other_thread) const {
  const WarpState& warp = warps_[lane.warp()];
  const std::uint32_t both = 1U << lane.lane_id() | 1U << other_thread % emu::kWarpSize;
  return other_thread / emu::kWarpSize == lane.warp() && (warp.last_members & both) == both ? warp.last_barrier
                                                                                            : nullptr;
}

bool BlockState::has_acquired(const Lane& lane, const EpochOwner& previous) const {
  const ThreadState* own = own_state_of(lane);
  return happens_before(previous, sync.acquired) || (own != nullptr && happens_before(previous, own->sync.acquired));
}

bool BlockState::knows_as_performed(const Lane& lane, const EpochOwner& previous) const {
  const ThreadState* own = own_state_of(lane);
  return happens_before(previous, sync.performed) || (own != nullptr && happens_before(previous, own->sync.performed));
}

BlockState* BlockState::peer_that_made(const EpochOwner& access) const {
  if (access.activity != activity || is_in_call()) return nullptr;
  for (const auto& peer : block->cluster.blocks()) {
    if (peer->number == access.block) return &state_of(*peer);
  }
  return nullptr;
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using detect::state_of;

void on_block_barrier(Block& block, const Site& site) { state_of(block).pass_block_barrier(site); }
void on_warp_barrier(Block& block, unsigned warp, std::uint32_t members) {
  state_of(block).pass_warp_barrier(warp, members);
}
void on_counted_barrier_reached(LaneGroup lanes, unsigned id) {
  state_of(lanes.first()).reach_counted_barrier(lanes, id);
}
void on_counted_barrier(Block& block, unsigned id, std::span<Lane* const> waiting) {
  state_of(block).pass_counted_barrier(id, waiting);
}
void on_grid_barrier_reached(Block& block) { state_of(block).reach_grid_barrier(); }
void on_grid_barrier_passed(Block& block) { state_of(block).pass_grid_barrier(); }

void on_grid_dependency_wait(Lane& lane) {
  detect::BlockState& state = state_of(lane);
  if (state.operation->dependency) state.sync_of(lane).acquired.join(state.operation->dependency->clock);
}

bool may_have_effects(const Lane& lane) { return !state_of(lane).operation->probing; }

}  // namespace warpsan::emu::hooks
