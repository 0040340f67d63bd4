// A thread block, and the scheduler of its lanes.
//
// One fiber runs lanes one after another. A lane that must wait keeps that fiber, and control passes straight to the
// next lane, on a fresh fiber if it has not started. The waiting functions below only choose that lane, and return it,
// or null if none can run; the caller switches to it with suspend(). A kernel that is compiled into a loop over lanes
// (see emu/compiler/lane_loop.h) makes the same calls, and needs only one fiber for its whole block.
//
// A block runs on one worker at a time, so nothing here is locked.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emu/abi/lane.h"
#include "emu/core/memory/objects.h"
#include "emu/core/memory/pages.h"
#include "emu/core/scheduler/execution.h"
#include "emu/core/scheduler/fiber.h"
#include "emu/core/scheduler/stacks.h"

namespace warpsan::emu {

constexpr unsigned kCountedBarriers = 48;  // PTX has 16; large cooperative tiles use the rest

// A block's number is its blockIdx, x fastest.
inline Geometry geometry_of(const Launch& launch, std::uint64_t number) {
  const Dim3 size = launch.block, grid = launch.grid;
  // Dividing takes longer than all else that an idle block costs.
  const auto row = static_cast<std::uint32_t>(number < grid.x ? 0 : number / grid.x);
  const auto x = static_cast<std::uint32_t>(number - std::uint64_t{row} * grid.x);
  const std::uint32_t z = row < grid.y ? 0 : row / grid.y;
  return {size.x, size.y, size.z, x, row - z * grid.y, z, grid.x, grid.y, grid.z};
}

struct Warp {
  std::uint32_t live = 0;
  std::uint32_t waiting = 0;  // in a warp primitive
  std::uint32_t converging = 0;
};

// In a lane loop, the lanes of a block mostly start from one place, in order, and stop at one place. Then the kernel
// goes from lane to lane by itself, and the scheduler hears only of the first that stops elsewhere, or of the last.
struct Sweep {
  const void* from = nullptr;  // where each lane resumes
  Lane* last = nullptr;
  Lane* next = nullptr;  // null if no lane is left; stale during a streak

  // The streak: the lanes from `first` up to the running one have all stopped in this way, and nothing else says so.
  // Stops are told apart by number, because the code generator may merge the places where they resume.
  std::uint32_t stop = 0;  // 0 if there is no streak
  const void* to = nullptr;
  Lane* first = nullptr;
  const Site* site = nullptr;
  LaneState why = LaneState::running;
};

class Block : public BlockHeader {
 public:
  Block() = default;
  ~Block() = default;
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // Makes this object block `block_number` of the launch.
  void begin(Execution& owner, std::uint64_t block_number);
  // Runs lanes until each has exited, is blocked, or has given way.
  Progress run_turn(StackPool& stacks);
  // Drops every lane where it stands.
  void abandon(StackPool& stacks);

  // These are called by the running lane. A result comes back in Lane::result.
  Lane* vote_at_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate);
  Lane* wait_at_counted_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate, unsigned id,
                                unsigned threads);
  Lane* wait_in_warp(Lane& lane, const Site& site);
  Lane* converge(Lane& lane, const Site& site);
  // For a block barrier, for giving way, and (`running`) for letting the other lanes of the block take a turn.
  Lane* pause(Lane& lane, const Site& site, LaneState why);
  // These two are for a lane loop. The second is pause(), or the lane's end, for a lane that does not extend the
  // streak.
  Lane* begin_lane_loop(const void* start);
  Lane* pause_in_lane_loop(Lane& lane, const Site* site, LaneState why, const void* resume_point, std::uint32_t stop);
  // Makes `next` the running lane, and returns its fiber; or the worker's context, if it is null.
  Context enter(Lane* next);
  void note_movement() { progress_ = Progress::moved; }
  void note_change() { progress_ = std::max(progress_, Progress::polling); }
  [[noreturn]] void exit_lane(Lane& lane);
  [[noreturn]] void fail(DeviceFailure failure);

  [[nodiscard]] std::span<Lane> lanes() { return {lanes_.data(), lanes_.size()}; }
  [[nodiscard]] std::span<const Lane> lanes() const { return {lanes_.data(), lanes_.size()}; }
  [[nodiscard]] const Warp& warp(unsigned index) const { return warps_[index]; }
  [[nodiscard]] std::span<Object> shared() { return {shared_.data(), shared_.size()}; }
  // The shared variable at or near `address`; null outside the block's shared memory.
  Object* shared_object_at(std::uintptr_t address);

  Sweep sweep;  // the inlined entry points read it

  Execution* execution = nullptr;
  std::uint64_t number = 0;
  std::byte* shared_window = nullptr;
  std::string output;
  std::uint64_t cycles = 0;
  std::shared_ptr<void> watch;  // belongs to the observer, and outlives each use of this object

 private:
  struct Tally {
    unsigned arrived = 0, votes = 0;
    [[nodiscard]] std::uint64_t result(BarrierOp op) const;
  };
  struct CountedBarrier {
    Tally tally;
    std::vector<Lane*> waiting;
  };

  static void fiber_main(boost::context::detail::transfer_t from);
  static void lane_loop_main(boost::context::detail::transfer_t from);
  void prepare(Execution& owner);
  void retire(Lane& lane);
  void make_ready(Lane& lane) { ready_[ready_end_++ % ready_.size()] = &lane; }
  [[nodiscard]] bool has_ready() const { return ready_begin_ != ready_end_; }
  [[nodiscard]] bool has_unstarted() const { return unstarted_ != order_.end(); }

  Lane& start_on(std::byte* stack);

  void run_lane_loop();
  void begin_sweep(const void* from);
  void end_streak(Lane& running) {
    if (sweep.stop != 0) record_streak(running);
  }
  void record_streak(Lane& running);
  void retire_streak(unsigned first, unsigned end);
  void record_pause(Lane& lane, const Site& site, LaneState why);

  Context make_fiber(std::byte* stack, void (*main)(boost::context::detail::transfer_t)) const;
  [[noreturn]] void leave_for(Lane* next);
  Lane* next_lane();
  Lane* next_lane_when_none_is_ready();
  Lane* start_fiber();
  [[noreturn]] void leave_fiber(std::byte* stack);

  void arrive_at_barrier(Lane& lane);
  void complete_barrier();
  void release_barrier();
  void release_counted_barrier(unsigned id);
  bool break_stall();

  bool complete_warp_primitive(unsigned warp_index, const Lane& member, bool with_those_present);
  void complete_warp_primitives(unsigned warp_index);
  void release_converged_lanes();

  std::vector<Lane> lanes_;
  std::vector<Lane*> order_;  // in which lanes start; a warp's are together
  std::array<Warp, kMaxThreadsPerBlock / kWarpSize> warps_{};
  std::vector<Lane*>::const_iterator unstarted_;
  bool lane_loop_ = false, may_sweep_ = false, loop_abandoned_ = false;
  unsigned live_ = 0;
  unsigned ready_begin_ = 0, ready_end_ = 0;
  std::uint32_t converging_warps_ = 0;
  Progress progress_ = Progress::stuck;

  unsigned barriers_left_ = 0;  // in this turn, so that a loop with a barrier need not count its own turns
  unsigned at_barrier_count_ = 0, barrier_votes_ = 0;
  const Site* barrier_site_ = nullptr;
  bool barrier_diverged_ = false, barrier_has_votes_ = false, at_grid_barrier_ = false;
  std::uint64_t grid_barriers_passed_ = 0;

  StackPool* stacks_ = nullptr;
  Context worker_context_ = nullptr;
  std::uint64_t prepared_for_ = 0;
  GrowingPages shared_pages_, frames_;
  std::vector<Object> shared_;
  std::vector<Object*> shared_by_index_;
  std::vector<Lane*> gave_way_;
  std::vector<CountedBarrier> counted_;  // by id, up to the greatest in use
  std::array<Lane*, kMaxThreadsPerBlock> ready_{};
  std::array<Lane*, kMaxThreadsPerBlock> at_barrier_{};
};

// Completes a wait that Block has begun. It is inlined because a return after the switch would always be mispredicted.
[[gnu::always_inline]] inline void suspend(Lane& lane, Lane* next) {
  if (next != &lane) switch_context(lane.context, lane.block->enter(next));
}

}  // namespace warpsan::emu
