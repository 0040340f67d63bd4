// Block, grid and counted barriers. A thread that has exited counts as having arrived.
#include <algorithm>
#include <bit>

#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/scheduler/block.h"
#include "emu/support/bits.h"

namespace warpsan::emu {
namespace {

// For a lane that waits at a barrier.
std::uint64_t result_of_vote(const Lane& lane, unsigned voters, unsigned votes) {
  const auto op = static_cast<BarrierOp>(lane.selector);
  if (op == BarrierOp::all) return votes == voters ? 1 : 0;
  if (op == BarrierOp::any) return votes != 0 ? 1 : 0;
  return votes;
}

}  // namespace

void Block::arrive_at_barrier(Lane& lane) {
  if (lane.site != barrier_site_) {
    if (at_barrier_count_ != 0) barrier_diverged_ = true;
    barrier_site_ = lane.site;
  }
  WARPSAN_DCHECK(at_barrier_count_ < live_);
  at_barrier_[at_barrier_count_++] = &lane;
  if (at_barrier_count_ == live_) complete_barrier();
}

Lane* Block::wait_at_block_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate, unsigned id) {
  lane.selector = static_cast<std::uint32_t>(op);
  ++barrier_operands_.lanes;
  barrier_operands_.unaligned_lanes += (id & kUnalignedBarrier) != 0 ? 1 : 0;
  barrier_operands_.votes += predicate ? 1 : 0;
  barrier_operands_.ids |= std::uint64_t{1} << (id & ~kUnalignedBarrier);
  return pause(lane, site, LaneState::block_barrier);
}

std::uint64_t Block::barrier_ids() const {
  return barrier_operands_.ids | (barrier_operands_.lanes < at_barrier_count_ ? 1 : 0);
}

// After a divergence the lanes go on as if they had met, which is what a GPU most often does. Lanes at barriers with
// different ids wait for ever.
void Block::complete_barrier() {
  if (!std::has_single_bit(barrier_ids())) return;
  const BarrierOperands operands = std::exchange(barrier_operands_, {});
  if (std::exchange(barrier_diverged_, false) && operands.unaligned_lanes != at_barrier_count_)
    hooks::on_barrier_divergence(*this);
  const std::span waiting(at_barrier_.data(), at_barrier_count_);
  if (operands.lanes != 0) {
    for (Lane* lane : waiting) lane->result = result_of_vote(*lane, at_barrier_count_, operands.votes);
  }
  hooks::on_block_barrier(*this, *barrier_site_);
  for (Observer* observer : lane_observers) observer->on_barrier(*this, waiting);
  if (waiting.front()->state == LaneState::grid_barrier) {
    hooks::on_grid_barrier_reached(*this);
    at_grid_barrier_ = true;
    note_progress();
    grid_barriers_passed_ = execution->arrive_at_grid_barrier();
  } else if (barriers_left_ != 0) {
    --barriers_left_;
    release_barrier();
  } else {
    // The time slice is used up. The lanes have passed the barrier, and go on in the next.
    at_barrier_count_ = 0;
    for (Lane* lane : waiting) record_pause(*lane, *lane->site, LaneState::computing);
  }
}

void Block::release_barrier() {
  WARPSAN_CHECK(!has_ready());  // every live lane is at the barrier
  std::copy_n(at_barrier_.begin(), at_barrier_count_, ready_.begin());
  ready_begin_ = 0;
  ready_end_ = std::exchange(at_barrier_count_, 0);
}

Lane* Block::wait_at_counted_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate, unsigned id,
                                     unsigned threads) {
  flush_deferred_lanes(lane);
  WARPSAN_CHECK(id < kCountedBarriers);
  if (id >= counted_.size()) counted_.resize(id + 1);
  CountedBarrier& barrier = counted_[id];
  barrier.expected = std::min<std::size_t>(threads, round_up(lanes_.size(), kWarpSize));
  barrier.gathering[lane.warp()] |= 1U << lane.lane_id();
  lane.state = LaneState::counted_barrier;
  lane.site = &site;
  lane.selector = static_cast<std::uint32_t>(op);
  lane.value = predicate ? 1 : 0;
  lane.width = id;
  admit_gathered_warp(id, lane.warp());
  return next_lane();
}

// If all live lanes of the warp are at the barrier, the warp arrives, and those lanes that only signal it go on.
void Block::admit_gathered_warp(unsigned id, unsigned warp_index) {
  CountedBarrier& barrier = counted_[id];
  if (barrier.gathering[warp_index] == 0 || barrier.gathering[warp_index] != warps_[warp_index].live) return;
  hooks::on_counted_barrier_reached({&lanes_[std::size_t{warp_index} * kWarpSize], barrier.gathering[warp_index]}, id);
  for (const unsigned lane_id : SetBits(std::exchange(barrier.gathering[warp_index], 0))) {
    Lane& lane = lanes_[warp_index * kWarpSize + lane_id];
    ++barrier.voters;
    barrier.votes += lane.value;
    if (static_cast<BarrierOp>(lane.selector) == BarrierOp::arrive) {
      make_ready(lane);
    } else {
      barrier.waiting.push_back(&lane);
    }
  }
  barrier.arrived += kWarpSize;
  if (barrier.arrived >= barrier.expected) release_counted_barrier(id);
}

void Block::release_counted_barrier(unsigned id) {
  CountedBarrier& barrier = counted_[id];
  hooks::on_counted_barrier(*this, id, barrier.waiting);
  for (Observer* observer : lane_observers) observer->on_barrier(*this, barrier.waiting);
  for (Lane* lane : barrier.waiting) {
    lane->result = result_of_vote(*lane, barrier.voters, barrier.votes);
    make_ready(*lane);
  }
  barrier.waiting.clear();
  barrier.arrived = barrier.voters = barrier.votes = 0;
}

// Called when every live lane is blocked by another lane of this block. Completes a warp primitive without its missing
// lanes, or a counted barrier whose missing lanes have exited. Returns false if that frees nobody: a deadlock.
bool Block::resolve_stall() {
  for (unsigned index = 0; index * kWarpSize < lanes_.size(); ++index) {
    if (const std::uint32_t waiting = warps_[index].waiting; waiting != 0) {
      return complete_warp_primitive(index, lanes_[index * kWarpSize + std::countr_zero(waiting)], true);
    }
  }
  for (unsigned id = 0; id < counted_.size(); ++id) {
    if (counted_[id].waiting.size() == live_) {
      release_counted_barrier(id);
      return true;
    }
  }
  return false;
}

}  // namespace warpsan::emu
