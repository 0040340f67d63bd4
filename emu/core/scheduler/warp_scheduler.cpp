#include "emu/core/scheduler/warp_scheduler.h"

#include <algorithm>
#include <bit>

#include "emu/core/events/hooks.h"
#include "emu/core/scheduler/block.h"
#include "emu/support/bits.h"

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif

namespace warpsan::emu {

WarpScheduler::WarpScheduler(Block& block) : block_(block) { operands_.last_patterns.fill(&kImpossiblePattern); }

void WarpScheduler::prepare() {
  const std::span<Lane> lanes = block_.lanes();
  const std::size_t rows = block_.execution->launch.kernel->code.warps.interleaved_bytes / kWordBytes;
  warps_.resize(round_up(lanes.size(), kWarpSize) / kWarpSize);
  interleaved_locals_.reserve(std::max<std::size_t>(1, warps_.size() * rows) * sizeof(Row));
  runnable_.set_capacity(std::max(runnable_.capacity(), lanes.size()));
  for (Lane& lane : lanes) {
    Warp& warp = warps_[lane.warp()];
    if (lane.lane_id() == 0) {
      warp.index = lane.warp();
      warp.lanes = &lane;
      warp.interleaved_locals = reinterpret_cast<Row*>(interleaved_locals_.data()) + warp.index * rows;
      warp.operands = &operands_;
      warp.detector_state = lane.detector_state;
    }
    for (unsigned axis = 0; axis < lane.index.size(); ++axis)
      warp.thread_index[axis][lane.lane_id()] = lane.index[axis];
    lane.interleaved_locals = reinterpret_cast<std::uint32_t*>(warp.interleaved_locals) + lane.lane_id();
  }
  // The lanes that a partial warp lacks go on counting, so that its addresses have the pattern of a whole warp's.
  PerLane<std::uint32_t>& x = warps_.back().thread_index[0];
  for (unsigned id = (lanes.size() - 1) % kWarpSize + 1; id < kWarpSize; ++id) {
    x[id] = x[id - 1] + 1;
    for (const unsigned axis : {1, 2}) warps_.back().thread_index[axis][id] = lanes.back().index[axis];
  }
  order_ = seeded_order(warps_.size(), 0, 0);
}

void WarpScheduler::begin() {
  WARPSAN_DCHECK(runnable_.empty() && waiting_.empty() && at_barrier_.empty());
  if (settings().seed != 0) order_ = seeded_order(warps_.size(), settings().seed, block_.salt());
  next_unstarted_ = 0;
}

void WarpScheduler::abandon(StackPool& stacks) {
  for (Warp& warp : warps_) {
    if (warp.stack != nullptr) stacks.give_back(std::exchange(warp.stack, nullptr));
    warp.ready = warp.group_count = 0;
  }
  spare_groups_.clear();
  for (Group& group : groups_) spare_groups_.push_back(&group);
  runnable_.clear();
  waiting_.clear();
  at_barrier_.clear();
  lanes_at_barrier_ = 0;
  running_ = just_stopped_ = nullptr;
  next_unstarted_ = order_.size();
}

// ---- Fibers ----

// Control comes back here whenever the groups cannot pass it on among themselves.
void WarpScheduler::run_time_slice() {
  while (block_.live_ != 0 || !runnable_.empty()) {
    Group* next = next_group();
    if (next == nullptr) {
      // Findings take their kernel from the running lane.
      block_.enter(block_.lanes().data());
      const bool can_go_on = wake_groups() || unblock_lanes();
      block_.enter(nullptr);
      if (!can_go_on) return;
      continue;
    }
    switch_context(block_.worker_context_, enter(next));
    Group* stopped = std::exchange(just_stopped_, nullptr);
    if (stopped != nullptr && stopped->waiting != stopped->lanes)
      runnable_.push_front(&split(*stopped, stopped->lanes & ~stopped->waiting));
  }
}

WarpScheduler::Group& WarpScheduler::new_group(Warp& warp, LaneMask lanes) {
  if (spare_groups_.empty()) spare_groups_.push_back(&groups_.emplace_back());
  Group& group = *spare_groups_.back();
  spare_groups_.pop_back();
  group.warp = &warp;
  group.lanes = lanes;
  group.waiting = 0;
  ++warp.group_count;
  return group;
}

WarpScheduler::Group& WarpScheduler::start_next_warp(std::byte* stack) {
  Warp& warp = warps_[order_[next_unstarted_++]];
  WARPSAN_DCHECK(warp.group_count == 0 && warp.ready == 0);
  warp.stack = stack;
  return *(warp.resident = &new_group(warp, block_.warp(warp.index).live));
}

// Null if there is none that can run, or if the next needs the very stack that the caller is on.
[[gnu::always_inline]] inline WarpScheduler::Group* WarpScheduler::next_group() {
  if (!runnable_.empty()) {
    Group& group = *runnable_.front();
    if (group.warp->resident != &group) [[unlikely]] {
      if (running_ != nullptr && running_->warp == group.warp) return nullptr;
      make_resident(group);
    }
    runnable_.pop_front();
    return &group;
  }
  return has_unstarted() ? &start_fiber() : nullptr;
}

WarpScheduler::Group& WarpScheduler::start_fiber() {
  Group& group = start_next_warp(block_.stacks_->take());
  group.context = block_.make_fiber(group.warp->stack, &fiber_main);
  return group;
}

[[gnu::always_inline]] inline Context WarpScheduler::enter(Group* group) {
  running_ = group;
  if (group == nullptr) return block_.enter(nullptr);
  block_.enter(group->warp->lanes);
  group->warp->group = group->lanes;
  return group->context;
}

[[gnu::always_inline]] inline void WarpScheduler::switch_to(Group* next) {
  Group& self = *running_;
  if (next != &self) switch_context(self.context, enter(next));
}

// Runs one warp after another for as long as each ends without any other becoming ready.
void WarpScheduler::fiber_main(boost::context::detail::transfer_t from) {
  *static_cast<Context*>(from.data) = from.fctx;
  Block& block = *__warpsan_current_lane->block;
  WarpScheduler& self = *block.warp_scheduler_;
  const Launch& launch = block.execution->launch;
  while (true) {
    Warp& warp = *self.running_->warp;
    launch.kernel->code.warps.entry(launch.parameters.data(), &warp, self.running_->lanes);
    self.end_group();
    std::byte* freed = warp.group_count == 0 ? std::exchange(warp.stack, nullptr) : nullptr;
    if (freed == nullptr || !self.has_unstarted() || !self.runnable_.empty()) self.leave_fiber(freed);
    self.running_ = &self.start_next_warp(freed);
  }
}

void WarpScheduler::end_group() {
  exit(running_->lanes);
  --running_->warp->group_count;
  running_->warp->resident = nullptr;
}

// `stack` is null if other groups still need it.
void WarpScheduler::leave_fiber(std::byte* stack) {
  Group* ended = running_;
  Group* next = next_group();
  spare_groups_.push_back(ended);
  if (stack != nullptr) block_.stacks_->give_back(stack);
  Context abandoned = nullptr;
  switch_context(abandoned, enter(next));
  __builtin_unreachable();
}

void WarpScheduler::exit_group() {
  Warp& warp = *running_->warp;
  end_group();
  leave_fiber(warp.group_count == 0 ? std::exchange(warp.stack, nullptr) : nullptr);
}

LaneMask WarpScheduler::exit(LaneMask active) {
  if (active != 0) block_.retire_lanes_of_warp(running_->warp->index, active);
  pass_barrier_if_complete();
  return running_->lanes &= ~active;
}

// ---- Groups that share a stack ----

// A suspended context lies at the low end of its frames.
std::span<std::byte> WarpScheduler::frames_of(const Group& group) const {
  const std::span frames(static_cast<std::byte*>(group.context), group.warp->stack + block_.execution->fiber_bytes);
#if __has_feature(address_sanitizer)
  ASAN_UNPOISON_MEMORY_REGION(frames.data() - kStackReserveBytes, kStackReserveBytes + frames.size());
#endif
  return frames;
}

void WarpScheduler::make_resident(Group& group) {
  if (Group* evicted = std::exchange(group.warp->resident, &group)) {
    const std::span frames = frames_of(*evicted);
    evicted->saved_stack.assign(frames.begin(), frames.end());
  }
  std::ranges::copy(group.saved_stack, frames_of(group).begin());
}

// For a group that is not running. Returns the new one, which has the `leaving` lanes.
WarpScheduler::Group& WarpScheduler::split(Group& group, LaneMask leaving) {
  WARPSAN_CHECK(leaving != 0 && (leaving & ~group.lanes) == 0 && leaving != group.lanes);
  Group& other = new_group(*group.warp, leaving);
  other.context = group.context;
  const std::span frames = group.warp->resident == &group ? frames_of(group) : std::span(group.saved_stack);
  other.saved_stack.assign(frames.begin(), frames.end());
  group.lanes &= ~leaving;
  group.waiting &= ~leaving;
  return other;
}

// Peels off the lowest active lane, again and again.
LaneMask WarpScheduler::isolate(LaneMask active) {
  while (true) {
    const LaneMask remaining = active & running_->lanes;
    if (remaining == 0 || std::has_single_bit(running_->lanes)) return running_->lanes;
    const LaneMask lowest = remaining & -remaining;
    running_->warp->ready |= lowest;
    running_->waiting = lowest;
    waiting_.push_back(just_stopped_ = running_);
    switch_to(nullptr);
  }
}

// ---- Waits ----

FiberSwitch WarpScheduler::begin_pause(const Site& site, LaneState why, LaneMask active) {
  Group& self = *running_;
  const bool is_with_the_others = at_barrier_.empty() || barrier_site_ == &site;
  if (why != LaneState::block_barrier || active != self.lanes || !is_with_the_others) [[unlikely]] {
    return pause_lane_by_lane(site, why, active);
  }
  barrier_site_ = &site;
  at_barrier_.push_back(&self);
  lanes_at_barrier_ += active == kAllLanes ? kWarpSize : std::popcount(active);
  pass_barrier_if_complete();
  Group* next = next_group();
  if (next == nullptr) return {&self.context, enter(nullptr)};
  // The fiber has not been suspended since this call began, so it is still on the same worker.
  __warpsan_current_lane = next->warp->lanes;
  running_ = next;
  next->warp->group = next->lanes;
  return {next != &self ? &self.context : nullptr, next->context};
}

[[gnu::noinline]] FiberSwitch WarpScheduler::pause_lane_by_lane(const Site& site, LaneState why, LaneMask active) {
  Warp& warp = *running_->warp;
  for (const unsigned id : SetBits(active)) block_.record_pause(warp.lanes[id], site, why);
  warp.group = wait(active);
  return {};
}

// At the end of a time slice the Block must do it, since the lanes then yield.
[[gnu::always_inline]] inline void WarpScheduler::pass_barrier_if_complete() {
  if (lanes_at_barrier_ == block_.live_ && !at_barrier_.empty() && block_.barriers_left_ != 0) pass_barrier();
}

void WarpScheduler::pass_barrier() {
  --block_.barriers_left_;
  hooks::on_block_barrier(block_, *barrier_site_);
  for (Group* group : at_barrier_) runnable_.push_back(group);
  at_barrier_.clear();
  lanes_at_barrier_ = 0;
}

void WarpScheduler::hand_arrivals_to_block() {
  lanes_at_barrier_ = 0;
  for (Group* group : at_barrier_) {
    group->waiting = group->lanes;
    waiting_.push_back(group);
    for (const unsigned id : SetBits(group->lanes))
      block_.record_pause(group->warp->lanes[id], *barrier_site_, LaneState::block_barrier);
  }
  at_barrier_.clear();
}

LaneMask WarpScheduler::wait(LaneMask waiting) {
  if (waiting == 0) return running_->lanes;
  collect_ready_lanes();
  Warp& warp = *running_->warp;
  if ((warp.ready & waiting) == waiting) {
    warp.ready &= ~waiting;
    return running_->lanes;
  }
  running_->waiting = waiting;
  waiting_.push_back(just_stopped_ = running_);
  switch_to(nullptr);
  // By now this may be another group.
  return running_->lanes;
}

void WarpScheduler::collect_ready_lanes() {
  while (block_.has_ready()) {
    const Lane& lane = *block_.take_ready();
    warps_[lane.warp()].ready |= LaneMask{1} << lane.lane_id();
  }
}

// Returns false if no waiting lane is ready.
bool WarpScheduler::wake_groups() {
  collect_ready_lanes();
  for (Group*& group : waiting_) {
    WARPSAN_DCHECK(group->waiting == group->lanes);
    const LaneMask ready = group->warp->ready & group->waiting;
    if (ready == 0) continue;
    group->warp->ready &= ~ready;
    runnable_.push_back(ready == group->lanes ? std::exchange(group, nullptr) : &split(*group, ready));
  }
  std::erase(waiting_, nullptr);
  // In the order in which they started, as the Block would have run their lanes.
  if (settings().seed == 0)
    std::ranges::sort(runnable_, {},
                      [](const Group* group) { return std::pair(group->warp->index, std::countr_zero(group->lanes)); });
  return !runnable_.empty();
}

// For when no group can run. Returns false if nothing in this block can change that.
bool WarpScheduler::unblock_lanes() {
  if (!at_barrier_.empty()) {
    hand_arrivals_to_block();
    return true;
  }
  if (block_.converging_warps_ != 0) {
    block_.release_converged_lanes();
    return true;
  }
  return block_.yielded_.empty() && !block_.at_grid_barrier_ && block_.resolve_stall();
}

}  // namespace warpsan::emu
