// The scheduler's side of a lane loop. See Sweep in block.h.
#include <algorithm>
#include <tuple>

#include "emu/core/events/hooks.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::emu {

// A lane that exits from inside the runtime abandons the loop's fiber, so there may be several.
void Block::run_lane_loop() {
  std::byte* stack = stacks_->take();
  do {
    __warpsan_current_lane = &lanes_.front();
    switch_context(worker_context_, make_fiber(stack, &lane_loop_main));
  } while (std::exchange(loop_abandoned_, false));
  stacks_->give_back(stack);
}

void Block::lane_loop_main(boost::context::detail::transfer_t from) {
  *static_cast<Context*>(from.data) = from.fctx;
  Block& block = *__warpsan_current_lane->block;
  block.execution->launch.kernel->entry(block.execution->launch.parameters.data());
  block.leave_for(nullptr);
}

Lane* Block::begin_lane_loop(const void* start) {
  if (has_unstarted() && may_sweep_) {
    begin_sweep(start);
    unstarted_ = order_.end();
  }
  for (; has_unstarted(); ++unstarted_) {
    (*unstarted_)->resume_point = start;
    make_ready(**unstarted_);
  }
  return next_lane();
}

void Block::begin_sweep(const void* from) { sweep = {.from = from, .last = &lanes_.back(), .next = &lanes_.front()}; }

Lane* Block::pause_in_lane_loop(Lane& lane, const Site* site, LaneState why, const void* resume_point,
                                std::uint32_t stop) {
  const bool together = sweep.stop == stop && sweep.why == why && sweep.first == &lanes_.front();
  const bool passes_barrier = together && why == LaneState::block_barrier && barriers_left_ != 0;
  if (passes_barrier) {
    --barriers_left_;
    hooks::on_block_barrier(*this, *site);
  }
  if (passes_barrier || (together && why == LaneState::running)) {
    begin_sweep(resume_point);
    return next_lane();
  }

  end_streak(lane);
  if (sweep.next != nullptr) {
    std::tie(sweep.stop, sweep.to, sweep.first, sweep.site, sweep.why) =
        std::tuple(stop, resume_point, &lane, site, why);
  } else if (why == LaneState::exited) {
    retire(lane);
  } else {
    lane.resume_point = resume_point;
    record_pause(lane, *site, why);
  }
  // A barrier brings lanes that ran apart back into step.
  const auto is_in_step = [&](const Lane& each) { return each.resume_point == resume_point; };
  if (why == LaneState::block_barrier && may_sweep_ && ready_end_ - ready_begin_ == lanes_.size() &&
      std::ranges::all_of(lanes_, is_in_step)) {
    ready_begin_ = ready_end_;
    begin_sweep(resume_point);
  }
  return next_lane();
}

void Block::record_streak(Lane& running) {
  sweep.stop = 0;
  sweep.next = &running != sweep.last ? &running + 1 : nullptr;
  if (sweep.why == LaneState::exited) return retire_streak(sweep.first->rank, running.rank);
  for (Lane& lane : std::span(sweep.first, &running)) {
    lane.resume_point = sweep.to;
    record_pause(lane, *sweep.site, sweep.why);
  }
}

// The running lane has not reached a barrier, so this completes none.
void Block::retire_streak(unsigned first, unsigned end) {
  note_movement();
  live_ -= end - first;
  while (first < end) {
    const unsigned index = first / kWarpSize;
    const unsigned count = std::min(end, (index + 1) * kWarpSize) - first;
    warps_[index].live &= ~(~0U >> (kWarpSize - count) << first % kWarpSize);
    if (warps_[index].waiting != 0) complete_warp_primitives(index);
    first += count;
  }
}

}  // namespace warpsan::emu
