// The scheduler's side of a work-item loop. See ParallelRegion in block.h.
#include <algorithm>
#include <tuple>

#include "emu/core/events/hooks.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::emu {

// A lane that exits from inside the runtime, as on a trap, abandons the loop's fiber. The rest go on in a new one.
void Block::run_work_item_loop() {
  std::byte* stack = stacks_->take();
  do {
    __warpsan_current_lane = &lanes_.front();
    switch_context(worker_context_, make_fiber(stack, &work_item_loop_main));
  } while (std::exchange(loop_abandoned_, false));
  stacks_->give_back(stack);
}

void Block::work_item_loop_main(boost::context::detail::transfer_t from) {
  *static_cast<Context*>(from.data) = from.fctx;
  Block& block = *__warpsan_current_lane->block;
  block.execution->launch.kernel->code.entry(block.execution->launch.parameters.data());
  block.leave_for(nullptr);
}

Lane* Block::begin_work_item_loop(const void* start) {
  if (has_unstarted() && may_run_regions_) {
    begin_region(start);
    unstarted_ = order_.end();
  }
  for (; has_unstarted(); ++unstarted_) {
    (*unstarted_)->resume_point = start;
    make_ready(**unstarted_);
  }
  return next_lane();
}

void Block::begin_region(const void* start) {
  region = {.start = start, .last = &lanes_.back(), .next = &lanes_.front()};
}

Lane* Block::pause_in_work_item_loop(Lane& lane, const Site* site, LaneState why, const void* resume_point,
                                     std::uint32_t exit) {
  // Every lane has left the region by this exit, so all can enter the next with no record of any.
  const bool together = region.exit == exit && region.why == why && region.first_deferred == &lanes_.front();
  const bool passes_barrier = together && why == LaneState::block_barrier && barriers_left_ != 0;
  if (passes_barrier) {
    --barriers_left_;
    hooks::on_block_barrier(*this, *site);
  }
  if (passes_barrier || (together && why == LaneState::running)) {
    begin_region(resume_point);
    return next_lane();
  }

  flush_deferred_lanes(lane);
  if (region.next != nullptr) {
    std::tie(region.exit, region.resume_point, region.first_deferred, region.site, region.why) =
        std::tuple(exit, resume_point, &lane, site, why);
  } else if (why == LaneState::exited) {
    retire(lane);
  } else {
    lane.resume_point = resume_point;
    record_pause(lane, *site, why);
  }
  // If a barrier has just released every lane at one point, the fast case applies again.
  const auto is_in_step = [&](const Lane& each) { return each.resume_point == resume_point; };
  if (why == LaneState::block_barrier && may_run_regions_ && ready_end_ - ready_begin_ == lanes_.size() &&
      std::ranges::all_of(lanes_, is_in_step)) {
    ready_begin_ = ready_end_;
    begin_region(resume_point);
  }
  return next_lane();
}

void Block::record_deferred_lanes(Lane& running) {
  WARPSAN_DCHECK(region.first_deferred <= &running);
  region.exit = 0;
  region.next = &running != region.last ? &running + 1 : nullptr;
  if (region.why == LaneState::exited) return retire_lanes(region.first_deferred->rank, running.rank);
  for (Lane& lane : std::span(region.first_deferred, &running)) {
    lane.resume_point = region.resume_point;
    record_pause(lane, *region.site, region.why);
  }
}

// Retires the ranks from `first` up to `end`. The running lane is still live and at no barrier, so this completes none.
void Block::retire_lanes(unsigned first, unsigned end) {
  WARPSAN_CHECK(end - first < live_);
  note_progress();
  live_ -= end - first;
  while (first < end) {
    const unsigned index = first / kWarpSize;
    const unsigned count = std::min(end, (index + 1) * kWarpSize) - first;
    warps_[index].live &= ~(~0U >> (kWarpSize - count) << first % kWarpSize);
    note_exits(index);
    first += count;
  }
}

}  // namespace warpsan::emu
