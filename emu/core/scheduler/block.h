// A thread block, and the scheduler of its lanes.
//
// Lanes are scheduled cooperatively, in one of three ways.
//
// In general a lane that must wait keeps the fiber that it runs on, and control passes straight to the next lane, on a
// fresh fiber if that one has not started. Lanes that never wait run one after another on the same fiber.
//
// A kernel that the compiler has turned into a work-item loop needs only one fiber for the whole block. The kernel
// saves a waiting lane's state itself, and jumps to where the next lane left off.
//
// In both, the waiting functions below only choose the next lane and return it, or null if none can run. The caller
// then passes control to it.
//
// A kernel's warp form has a fiber for each warp, and warp_scheduler.h passes control between those. The waiting
// functions then return null, unless the lane has nothing to wait for.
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

#include "emu/abi/warp.h"
#include "emu/core/memory/objects.h"
#include "emu/core/memory/pages.h"
#include "emu/core/scheduler/attachments.h"
#include "emu/core/scheduler/execution.h"
#include "emu/core/scheduler/fiber.h"
#include "emu/core/scheduler/stacks.h"
#include "emu/support/assertion.h"

namespace warpsan::emu {

constexpr unsigned kCountedBarriers = 48;  // PTX has 16; large cooperative tiles use the rest

// A block's number is its blockIdx, x fastest.
inline Geometry geometry_of(const Launch& launch, std::uint64_t number) {
  const Dim3 size = launch.block, grid = launch.grid;
  // Division is avoided where it can be: it would be most of the cost of skipping an idle block.
  const auto row = static_cast<std::uint32_t>(number < grid.x ? 0 : number / grid.x);
  const auto x = static_cast<std::uint32_t>(number - std::uint64_t{row} * grid.x);
  const std::uint32_t z = row < grid.y ? 0 : row / grid.y;
  return {size.x, size.y, size.z, x, row - z * grid.y, z, grid.x, grid.y, grid.z};
}

constexpr unsigned kWarpsPerWarpgroup = 4;

struct Warp {
  LaneMask live = 0;
  LaneMask waiting = 0;     // in a warp primitive
  LaneMask converging = 0;  // in __activemask() or printf
  // Those that have arrived in the open phase, and those that have yet to wait for the last.
  LaneMask at_cluster_barrier = 0, past_cluster_barrier = 0;
  bool is_at_product = false;  // and waits for the rest of its warpgroup
};

// The fast case of a work-item loop. As in PoCL, a parallel region is the code between two points where lanes wait. All
// lanes usually enter it at the same point and leave it by the same exit, in the order of their ranks. While that
// holds, the kernel goes from each lane to the next by itself, and the scheduler's records of those lanes are
// *deferred*. It is called for the first lane, for the last, and for any that leaves by another exit.
struct ParallelRegion {
  const void* start = nullptr;  // where each lane resumes
  Lane* last = nullptr;
  Lane* next = nullptr;  // the next lane to enter, or null; not kept up to date while lanes are being deferred

  // The deferred lanes are those from `first_deferred` up to the running one. These fields say how they all stopped.
  // Exits are told apart by number, because the code generator may merge the points at which they resume.
  std::uint32_t exit = 0;  // 0 if no lane is deferred
  const void* resume_point = nullptr;
  Lane* first_deferred = nullptr;
  const Site* site = nullptr;
  LaneState why = LaneState::running;
};

// An asynchronous copy that a lane has started.
struct AsyncCopy {
  void* destination;
  void* source;
  std::size_t bytes;
  const Site* reading;    // the site of its read
  const Site* writing;    // of its write, while it is in flight
  const Site* completed;  // of its write, once it has been waited for
  std::uint64_t group;    // how many groups the lane had committed when it started
  const Lane* lane;
  bool has_valid_source = false;
  std::vector<std::uint64_t> source_writes;  // the race detector's: those that came before the copy
};

struct AsyncCopyQueue {
  std::vector<AsyncCopy> in_flight;
  std::uint64_t committed_groups = 0;
};

// A barrier for a given number of threads. It counts whole warps: a warp arrives, as 32, when all its live lanes have.
struct CountedBarrier {
  unsigned expected = 0, arrived = 0;
  std::array<std::uint32_t, kMaxThreadsPerBlock / kWarpSize>
      gathering{};             // by warp: lanes that wait for the rest of it
  std::vector<Lane*> waiting;  // for other warps
  unsigned voters = 0, votes = 0;
};

class Cluster;
class WarpScheduler;

class Block : public BlockHeader {
 public:
  Block(Cluster& cluster, unsigned rank_in_cluster);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // Makes this object block `block_number` of the launch.
  void begin(Execution& owner, std::uint64_t block_number);
  // Runs lanes until each has exited, is blocked, or has yielded.
  Progress run_time_slice(StackPool& stacks);
  // Drops every lane where it stands.
  void abandon(StackPool& stacks);

  // These are called by the running lane. A result comes back in Lane::result.
  Lane* wait_at_block_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate, unsigned id);
  Lane* wait_at_counted_barrier(Lane& lane, const Site& site, BarrierOp op, bool predicate, unsigned id,
                                unsigned threads);
  Lane* wait_in_warp(Lane& lane, const Site& site);
  Lane* converge(Lane& lane, const Site& site);
  // Stops the lane at a block or grid barrier, or yields. With LaneState::running it yields only to the other lanes of
  // its block; with the other states it waits for the block's next time slice.
  Lane* pause(Lane& lane, const Site& site, LaneState why);
  // These two are for a work-item loop. The second takes the place of pause(), and also ends a lane.
  Lane* begin_work_item_loop(const void* start);
  Lane* pause_in_work_item_loop(Lane& lane, const Site* site, LaneState why, const void* resume_point,
                                std::uint32_t exit);
  // Makes `next` the running lane, and returns its fiber; or the worker's context, if it is null.
  Context enter(Lane* next);
  // A lane has done useful work in this time slice, or has at least seen a value that it polls change.
  void note_progress() { progress_ = Progress::moved; }
  void note_change() { progress_ = std::max(progress_, Progress::polling); }
  [[noreturn]] void exit_lane(Lane& lane);
  [[noreturn]] void fail(DeviceFailure failure);

  [[nodiscard]] bool runs_warps() const { return scheduling_ == Scheduling::fiber_for_each_warp; }
  [[nodiscard]] std::span<Lane> lanes() { return {lanes_.data(), lanes_.size()}; }
  [[nodiscard]] std::span<const Lane> lanes() const { return {lanes_.data(), lanes_.size()}; }
  [[nodiscard]] const Warp& warp(unsigned index) const { return warps_[index]; }
  [[nodiscard]] unsigned warp_count() const { return (lanes_.size() + kWarpSize - 1) / kWarpSize; }
  void set_at_product(unsigned warp_index, bool is_there) { warps_[warp_index].is_at_product = is_there; }
  [[nodiscard]] std::span<Object> shared() { return {shared_.data(), shared_.size()}; }
  // For a lane that waits at one.
  [[nodiscard]] const CountedBarrier& counted_barrier_of(const Lane& lane) const { return counted_[lane.width]; }
  // A mask of the ids with which lanes wait for the whole block.
  [[nodiscard]] std::uint64_t barrier_ids() const;
  // For a block that runs a warp at a time.
  [[nodiscard]] WarpScheduler& warp_scheduler() const { return *warp_scheduler_; }
  [[nodiscard]] AsyncCopyQueue& async_copies_of(const Lane& lane) {
    if (async_copies_.empty()) async_copies_.resize(lanes_.size());
    return async_copies_[lane.rank];
  }
  // The shared variable at or near `address`; null outside the block's shared memory.
  Object* shared_object_at(std::uintptr_t address);

  ParallelRegion region;  // the inlined entry points read it

  Cluster& cluster;
  const unsigned rank_in_cluster;
  Execution* execution = nullptr;
  std::uint64_t number = 0;
  std::byte* shared_window = nullptr;
  std::string output;        // of printf
  std::uint64_t cycles = 0;  // what clock() returns

  // These two outlive each block that this object runs. The first is the race detector's, which must be quick to reach.
  std::shared_ptr<void> detector_state;
  Attachments attachments;

 private:
  friend Cluster;
  friend WarpScheduler;

  // What the lanes at the block barrier have brought with them. Those at a plain __syncthreads() add nothing.
  struct BarrierOperands {
    unsigned lanes = 0, unaligned_lanes = 0, votes = 0;
    std::uint64_t ids = 0;  // a mask
  };

  static void fiber_main(boost::context::detail::transfer_t from);
  static void work_item_loop_main(boost::context::detail::transfer_t from);
  void prepare(Execution& owner);
  void retire(Lane& lane);
  void retire_lanes_of_warp(unsigned warp_index, std::uint32_t lanes);
  void make_ready(Lane& lane) {
    WARPSAN_DCHECK(ready_end_ - ready_begin_ < lanes_.size());
    ready_[ready_end_++ % ready_.size()] = &lane;
  }
  [[nodiscard]] bool has_ready() const { return ready_begin_ != ready_end_; }
  Lane* take_ready() { return ready_[ready_begin_++ % ready_.size()]; }
  // Sets this block's seeded orders apart from those of all others.
  [[nodiscard]] std::uint64_t salt() const { return execution->serial << 40 ^ number << 6; }
  [[nodiscard]] bool has_unstarted() const { return unstarted_ != order_.end(); }

  Lane& start_on(std::byte* stack);

  void run_work_item_loop();
  void begin_region(const void* start);
  void flush_deferred_lanes(Lane& running) {
    if (region.exit != 0) record_deferred_lanes(running);
  }
  void record_deferred_lanes(Lane& running);
  void retire_lanes(unsigned first, unsigned end);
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
  void admit_gathered_warp(unsigned id, unsigned warp_index);
  void note_exits(unsigned warp_index);
  void release_counted_barrier(unsigned id);
  bool resolve_stall();

  bool complete_warp_primitive(unsigned warp_index, const Lane& member, bool with_those_present);
  void complete_warp_primitives(unsigned warp_index);
  void release_converged_lanes();

  std::vector<Lane> lanes_;
  std::vector<Lane*> order_;  // in which lanes start; a warp's are together
  std::array<Warp, kMaxThreadsPerBlock / kWarpSize> warps_{};
  std::vector<Lane*>::const_iterator unstarted_;
  Scheduling scheduling_ = Scheduling::fiber_for_each_lane;
  std::unique_ptr<WarpScheduler> warp_scheduler_;
  bool may_run_regions_ = false, loop_abandoned_ = false;
  unsigned live_ = 0;
  unsigned ready_begin_ = 0, ready_end_ = 0;
  std::uint32_t converging_warps_ = 0;
  Progress progress_ = Progress::stuck;

  // In this time slice. When they run out the block yields, so a loop with a barrier needs no yield of its own.
  unsigned barriers_left_ = 0;
  unsigned at_barrier_count_ = 0;
  BarrierOperands barrier_operands_;
  const Site* barrier_site_ = nullptr;
  bool barrier_diverged_ = false, at_grid_barrier_ = false;
  std::uint64_t grid_barriers_passed_ = 0;

  StackPool* stacks_ = nullptr;
  Context worker_context_ = nullptr;
  std::uint64_t prepared_for_ = 0;
  GrowingPages frames_, matrix_registers_;
  std::vector<Object> shared_;
  std::vector<Object*> shared_by_index_;
  std::vector<AsyncCopyQueue> async_copies_;  // by rank; empty until a lane needs one
  std::vector<Lane*> yielded_;
  std::vector<CountedBarrier> counted_;             // by id, up to the greatest in use
  std::array<Lane*, kMaxThreadsPerBlock> ready_{};  // a ring, from ready_begin_ to ready_end_
  std::array<Lane*, kMaxThreadsPerBlock> at_barrier_{};
};

// The lane from which `lane` takes its result in the shuffle that it waits in.
unsigned shuffle_source(const Lane& lane);

// Passes control from a lane on a fiber to `next`, which a waiting function has returned. It is inlined because the
// processor would mispredict a return that follows the switch of stacks.
[[gnu::always_inline]] inline void suspend(Lane& lane, Lane* next) {
  if (next != &lane) switch_context(lane.context, lane.block->enter(next));
}

}  // namespace warpsan::emu
