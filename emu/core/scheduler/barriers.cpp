// Block, grid and counted barriers. A thread that has exited counts as having arrived.
#include <algorithm>
#include <bit>

#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::emu {

std::uint64_t Block::Tally::result(BarrierOp op) const {
  if (op == BarrierOp::all) return votes == arrived ? 1 : 0;
  if (op == BarrierOp::any) return votes != 0 ? 1 : 0;
  return votes;
}

void Block::arrive_at_barrier(Lane& lane) {
  if (lane.site != barrier_site_) {
    if (at_barrier_count_ != 0) barrier_diverged_ = true;
    barrier_site_ = lane.site;
  }
  WARPSAN_DCHECK(at_barrier_count_ < live_);
  at_barrier_[at_barrier_count_++] = &lane;
  if (at_barrier_count_ == live_) complete_barrier();
}

Lane* Block::vote_at_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate) {
  lane.selector = static_cast<std::uint32_t>(op);
  barrier_has_votes_ = true;
  barrier_votes_ += predicate ? 1 : 0;
  return pause(lane, site, LaneState::block_barrier);
}

// After a divergence the lanes go on as if they had met, which is what a GPU most often does.
void Block::complete_barrier() {
  if (std::exchange(barrier_diverged_, false)) hooks::on_barrier_divergence(*this);
  const std::span waiting(at_barrier_.data(), at_barrier_count_);
  if (std::exchange(barrier_has_votes_, false)) {
    const Tally tally{at_barrier_count_, std::exchange(barrier_votes_, 0)};
    for (Lane* lane : waiting) lane->result = tally.result(static_cast<BarrierOp>(lane->selector));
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
  hooks::on_counted_barrier_reached(lane, id);
  ++barrier.tally.arrived;
  barrier.tally.votes += predicate ? 1 : 0;
  if (op != BarrierOp::arrive) {
    lane.state = LaneState::counted_barrier;
    lane.site = &site;
    lane.selector = static_cast<std::uint32_t>(op);
    barrier.waiting.push_back(&lane);
  }
  if (barrier.tally.arrived >= std::min<std::size_t>(threads, lanes_.size())) release_counted_barrier(id);
  return op == BarrierOp::arrive ? &lane : next_lane();
}

void Block::release_counted_barrier(unsigned id) {
  CountedBarrier& barrier = counted_[id];
  hooks::on_counted_barrier(*this, id, barrier.waiting);
  for (Observer* observer : lane_observers) observer->on_barrier(*this, barrier.waiting);
  for (Lane* lane : barrier.waiting) {
    lane->result = barrier.tally.result(static_cast<BarrierOp>(lane->selector));
    make_ready(*lane);
  }
  barrier.waiting.clear();
  barrier.tally = {};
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
