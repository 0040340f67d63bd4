// A thread block, and the scheduler of its lanes.
//
// One fiber runs lanes one after another. A lane that must wait keeps that fiber, and control passes straight to the
// next lane, on a fresh fiber if it has not started. The waiting functions below only choose that next context; the
// caller switches to it with suspend(). A block runs on one worker at a time, so nothing here is locked.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emu/core/execution.h"
#include "emu/core/lane.h"
#include "emu/core/memory.h"
#include "emu/core/stacks.h"

namespace warpsan::emu {

constexpr unsigned kCountedBarriers = 48;  // PTX has 16; large cooperative tiles use the rest

struct Warp {
  std::uint32_t live = 0;
  std::uint32_t waiting = 0;  // in a warp primitive
  std::uint32_t converging = 0;
};

class Block {
 public:
  Block() = default;
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // Makes this object block `block_number` of the launch.
  void begin(Execution& owner, std::uint64_t block_number);
  // Runs lanes until each has exited, is blocked, or has given way.
  Progress run_turn(StackPool& stacks);
  // Drops every lane where it stands.
  void abandon(StackPool& stacks);

  // These are called by the running lane. A result comes back in Lane::result.
  Context wait_at_barrier(Lane& lane, const Site& site, LaneState kind);
  Context vote_at_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate);
  Context wait_at_counted_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate, unsigned id,
                                  unsigned threads);
  Context wait_in_warp(Lane& lane, const Site& site);
  Context converge(Lane& lane, const Site& site);
  Context give_way(Lane& lane, const Site& site, LaneState why);
  void note_movement() { progress_ = Progress::moved; }
  void note_change() { progress_ = std::max(progress_, Progress::polling); }
  [[noreturn]] void exit_lane(Lane& lane);
  [[noreturn]] void fail(DeviceFailure failure);

  [[nodiscard]] std::span<Lane> lanes() { return {lanes_.data(), lanes_.size()}; }
  [[nodiscard]] std::span<const Lane> lanes() const { return {lanes_.data(), lanes_.size()}; }
  [[nodiscard]] const Warp& warp(unsigned index) const { return warps_[index]; }
  [[nodiscard]] std::span<Object> shared() { return {shared_.data(), shared_.size()}; }
  // The shared variable at or just before `address`; null outside the block's shared memory.
  Object* shared_object_at(std::uintptr_t address);

  // Generated code reads these two.
  std::array<std::uint32_t, 9> geometry{};  // blockDim, blockIdx, gridDim
  Object** shared_objects = nullptr;        // by Variable::shared_index

  Execution* execution = nullptr;
  std::uint64_t number = 0;  // blockIdx as one number, x fastest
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
  void prepare(Execution& owner);
  void retire(Lane& lane);
  void make_ready(Lane& lane) { ready_[ready_end_++ % ready_.size()] = &lane; }
  [[nodiscard]] bool has_ready() const { return ready_begin_ != ready_end_; }
  [[nodiscard]] bool has_unstarted() const { return started_ < order_.size(); }
  Lane& start_next(std::byte* stack);
  Context next_context(const Lane* self);
  Context next_context_when_none_is_ready(const Lane* self);
  [[noreturn]] void leave_fiber(std::byte* stack);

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
  unsigned started_ = 0, live_ = 0;
  unsigned ready_begin_ = 0, ready_end_ = 0;
  std::uint32_t converging_warps_ = 0;
  Progress progress_ = Progress::stuck;

  unsigned at_barrier_count_ = 0, barrier_votes_ = 0;
  const Site* barrier_site_ = nullptr;
  bool barrier_diverged_ = false, barrier_has_votes_ = false, at_grid_barrier_ = false;
  std::uint64_t grid_barriers_passed_ = 0;

  StackPool* stacks_ = nullptr;
  Context worker_context_ = nullptr;
  std::uint64_t prepared_for_ = 0;
  std::size_t shared_window_capacity_ = 0;
  std::vector<Object> shared_;
  std::vector<Object*> shared_by_index_;
  std::vector<Lane*> gave_way_;
  std::vector<CountedBarrier> counted_;  // by id, up to the greatest in use
  std::array<Lane*, kMaxThreadsPerBlock> ready_{};
  std::array<Lane*, kMaxThreadsPerBlock> at_barrier_{};
};

// The context to switch to, or null if `self` is the lane to run next.
inline Context Block::next_context(const Lane* self) {
  if (!has_ready()) return next_context_when_none_is_ready(self);
  Lane* next = ready_[ready_begin_++ % ready_.size()];
  __warpsan_current_lane = next;
  return next == self ? nullptr : next->context;
}

}  // namespace warpsan::emu
