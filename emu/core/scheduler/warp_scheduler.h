// Runs a block a warp at a time, with its kernel's warp form (emu/abi/warp.h). Each warp has one fiber.
//
// The common waits involve no single lane. When a whole warp reaches __syncthreads(), its arrival is only counted, and
// when all the lanes that a shuffle names are active, they have nothing to wait for.
//
// Any other wait goes to the Block lane by lane, as in a kernel's thread form, so the same rules apply and the same
// faults are found. The warp goes on when the Block has made those lanes ready again.
//
// That leaves the lanes which were not active at the wait. The waiting lanes may need them to go on, as when half of a
// warp has yet to release a lock. So the warp *splits* into two *groups*, much as a process forks: each has a copy of
// the fiber's stack, returns from the same call, and forgets the other's lanes. Groups of one warp take turns on its
// stack, and never join again. That is slower, and is seldom needed, but it gives each lane the progress of its own
// that it has had since Volta.
#pragma once

#include <boost/circular_buffer.hpp>
#include <deque>
#include <vector>

#include "emu/abi/warp.h"
#include "emu/core/memory/pages.h"
#include "emu/core/scheduler/fiber.h"
#include "emu/core/scheduler/stacks.h"

namespace warpsan::emu {

class WarpScheduler {
 public:
  explicit WarpScheduler(Block& block);

  // For a new launch, and for each block of it.
  void prepare();
  void begin();
  // Until each lane has exited, is blocked, or has yielded.
  void run_time_slice();
  void abandon(StackPool& stacks);

  // These are for the running group, and are the entry points of the same names in emu/abi/entry_points.def.
  FiberSwitch begin_pause(const Site& site, LaneState why, LaneMask active);
  LaneMask wait(LaneMask waiting);
  LaneMask isolate(LaneMask active);
  LaneMask exit(LaneMask active);
  // The lanes of the running group, active or not.
  [[nodiscard]] LaneMask group_lanes() const { return running_->lanes; }
  // Ends all of them, from anywhere on their fiber.
  [[noreturn]] void exit_group();

 private:
  struct Group;

  struct Warp : WarpHeader {
    std::byte* stack = nullptr;  // null until it starts, and after its last group has ended
    Group* resident = nullptr;   // the group whose frames are on the stack
    unsigned group_count = 0;
    LaneMask ready = 0;  // those of its waiting lanes that may go on
  };

  struct Group {
    Warp* warp = nullptr;
    LaneMask lanes = 0;
    LaneMask waiting = 0;  // those for which it has stopped
    Context context = nullptr;
    std::vector<std::byte> saved_stack;  // unless it is resident
  };

  static void fiber_main(boost::context::detail::transfer_t from);
  [[nodiscard]] bool has_unstarted() const { return next_unstarted_ != order_.size(); }
  Group& new_group(Warp& warp, LaneMask lanes);
  Group& start_next_warp(std::byte* stack);
  Group& start_fiber();
  Group* next_group();
  Context enter(Group* group);
  void switch_to(Group* next);
  void end_group();
  [[noreturn]] void leave_fiber(std::byte* stack);

  [[nodiscard]] std::span<std::byte> frames_of(const Group& group) const;
  void make_resident(Group& group);
  Group& split(Group& group, LaneMask leaving);

  FiberSwitch pause_lane_by_lane(const Site& site, LaneState why, LaneMask active);
  void pass_barrier_if_complete();
  void pass_barrier();
  void hand_arrivals_to_block();
  void collect_ready_lanes();
  bool wake_groups();
  bool unblock_lanes();

  WarpOperands operands_;
  Block& block_;
  std::vector<Warp> warps_;
  std::vector<std::uint16_t> order_;  // in which the warps start
  std::size_t next_unstarted_ = 0;
  GrowingPages interleaved_locals_;

  std::deque<Group> groups_;
  std::vector<Group*> spare_groups_;
  Group* running_ = nullptr;
  Group* just_stopped_ = nullptr;  // it must be split, if some of its lanes are not waiting
  boost::circular_buffer<Group*> runnable_;
  std::vector<Group*> waiting_;  // their lanes wait in the Block

  // The groups at one block barrier, of which the Block has not been told.
  std::vector<Group*> at_barrier_;
  const Site* barrier_site_ = nullptr;
  unsigned lanes_at_barrier_ = 0;
};

}  // namespace warpsan::emu
