// Happens-before inside a block.
//
// A vector clock for each thread is out of reach, so order is kept at the level at which CUDA creates it. A block has
// one current tick, which each barrier and each release advances.
//
//   - A block barrier: the block remembers its tick. All its earlier accesses happen before all its threads.
//   - A warp barrier of all lanes: the same, for one warp.
//   - A warp barrier with a partial mask: the warp gets a 32 by 32 matrix, which is a small vector clock for each lane.
//   - Fences, releasing and acquiring atomics, counted and split barriers: only the threads that use them get vector
//   clocks.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "detectors/happens_before/activity_cache.h"
#include "detectors/happens_before/async_operations.h"
#include "detectors/happens_before/call_tags.h"
#include "detectors/happens_before/cluster_barrier.h"
#include "detectors/happens_before/fast_state.h"
#include "detectors/happens_before/joint_release.h"
#include "detectors/happens_before/operation_state.h"
#include "detectors/happens_before/proxy_fences.h"
#include "detectors/happens_before/release_acquire.h"
#include "detectors/happens_before/split_barriers.h"
#include "detectors/happens_before/timeline.h"
#include "emu/core/scheduler/block.h"
#include "emu/support/bits.h"

namespace warpsan::detect {

// Only a thread that releases or acquires has one.
struct ThreadState {
  ThreadSync sync;
  // What its own releasing atomics left at each address. Its later writes there carry that too.
  std::map<std::uintptr_t, ScopedClocks> released_at;
};

// A read that the running warp has made but not yet checked; see access/warp_updates.cpp.
struct HeldRead {
  const emu::Site* site = nullptr;
  emu::LaneMask lanes = 0;
};

class BlockReadLogs;
class SharedFilter;

class BlockState : public FastState {
 public:
  // These follow the hooks of the same names.
  void prepare(emu::Block& watched);
  void begin();
  void resume();
  void end();

  void pass_block_barrier(const emu::Site& site);
  void pass_warp_barrier(unsigned warp, std::uint32_t members);
  void reach_counted_barrier(emu::LaneGroup lanes, unsigned id);
  void pass_counted_barrier(unsigned id, std::span<emu::Lane* const> waiting);
  void reach_grid_barrier();
  void pass_grid_barrier();

  // A lane's arrival at the split barrier of its block or grid, and the start of its wait.
  void arrive_at_group_barrier(const emu::Lane& lane) { contribute(emu::LaneGroup(lane), group_arrivals_); }
  void begin_group_wait() { waits_for_arrivals_ = true; }

  // Adds what the lanes pass on at a barrier that keeps clocks.
  void contribute(emu::LaneGroup lanes, ThreadSync& barrier);
  // Joins it into what each lane has.
  void acquire(emu::LaneGroup lanes, const ThreadSync& from);
  // What their fences of this scope or a wider one have released, and what they know to have been performed.
  VectorClock released_by_fences(emu::LaneGroup lanes, Scope scope);
  VectorClock performed_for(emu::LaneGroup lanes) const;
  // Makes the epochs of the block's next accesses differ from those of all before. It orders nothing.
  void advance();

  void fence(const emu::Lane& lane, Order order, Scope scope);
  // Returns false, having done nothing, unless a JointRelease can stand for the fences of these lanes.
  bool try_fence_jointly(unsigned warp_index, emu::LaneMask lanes, Order order, Scope scope);
  // Null unless the warp's lanes have one.
  [[nodiscard]] JointRelease* joint_release_of(unsigned warp_index) {
    return has_bit(joint_warps_, warp_index) ? &*warps_[warp_index].joint : nullptr;
  }
  // A clock of all that happens before the lane's next access. It advances the tick, so that that access is left out.
  VectorClock snapshot(const emu::Lane& lane);
  // As a snapshot, but of only what these warps have done themselves.
  VectorClock own_accesses_of(unsigned first_warp, unsigned count);
  // The join of their snapshots.
  VectorClock snapshot(emu::LaneGroup lanes);
  [[nodiscard]] bool has_released(const emu::Lane& lane, std::uintptr_t address);
  // False only if a relaxed write by any lane of the warp would pass nothing on.
  [[nodiscard]] bool may_have_released(unsigned warp_index) const {
    return has_bit(joint_warps_ | warps_with_lane_states_, warp_index) || !sync.released.empty();
  }
  [[nodiscard]] Membership membership() const;

  // Whether an earlier access by this block happens before the lane's next, through barriers alone.
  [[nodiscard]] bool ordered_in_block(const emu::Lane& lane, Epoch previous) const;
  // The last warp barrier of the lane's warp, if both it and the other thread were members. Otherwise null.
  [[nodiscard]] const emu::Site* last_warp_barrier(const emu::Lane& lane, unsigned other_thread) const;
  [[nodiscard]] bool has_acquired(const emu::Lane& lane, const EpochOwner& previous) const;
  // See ThreadSync::performed.
  [[nodiscard]] bool knows_as_performed(const emu::Lane& lane, const EpochOwner& previous) const;
  // Whether the same accesses by others happen before each of the lanes. It may be wrong in saying no.
  [[nodiscard]] bool are_ordered_alike(emu::LaneGroup lanes) const;
  // Of one of the launch's epochs, as a clock has it.
  [[nodiscard]] std::uint64_t time_of(Epoch epoch) const;
  // All the lanes that the warp has, live or not.
  [[nodiscard]] emu::LaneGroup whole_warp(unsigned index) const {
    return {lanes_of(index).data(), mask_of(lanes_of(index))};
  }
  // The block of this one's cluster that made the access, or null.
  [[nodiscard]] BlockState* peer_that_made(const EpochOwner& access) const;

  // These two only compare epochs, and so may be wrong in saying no: a block that has used up its ticks, or passed a
  // grid barrier, moves to a new segment.
  // Whether this block made the access.
  [[nodiscard]] bool owns(Epoch epoch) const { return own_ticks_.contains(epoch); }
  // Whether another block of this launch did.
  [[nodiscard]] bool is_from_other_block(Epoch epoch) const { return segment_.contains(epoch) && !owns(epoch); }

  // A call's contract is for single lanes.
  [[nodiscard]] bool checks_whole_warps() const { return !is_in_call(); }
  [[nodiscard]] bool has_passed_warp_barrier() const { return has_warp_state_; }
  // Of the warp's last barrier of all lanes, if any.
  [[nodiscard]] Epoch warp_barrier_epoch(unsigned warp) const { return warps_[warp].barrier_epoch; }

  // Null until the lane needs one.
  [[nodiscard]] const ThreadState* find(const emu::Lane& lane) {
    if (has_bit(joint_warps_, lane.warp())) separate_lanes(lane.warp());
    return own_state_of(lane);
  }
  ThreadState& of(const emu::Lane& lane);
  ThreadSync& sync_of(const emu::Lane& lane);

  emu::Block* block = nullptr;
  OperationState* operation = nullptr;
  const Activity* activity = nullptr;
  // Shared memory is *exposed* if other blocks or asynchronous operations can reach it. A block barrier then makes no
  // access obsolete, and none of the fast paths for shared memory applies.
  bool is_exposed = false;

  // Shadow memory's, while the block runs a warp at a time.
  BlockReadLogs* read_logs = nullptr;
  SharedFilter* shared_filter = nullptr;  // if it has shared memory
  HeldRead held_read;
  ActivityCache other_activities;
  CallTags call_tags;
  ThreadSync sync;  // common to all lanes since the last barrier
  SplitBarriers split_barriers;
  // These are kept only in a kernel that can release.
  ClusterBarrier cluster_barrier;
  AsyncOperations async_operations;
  ProxyFences proxy_fences;
  std::set<std::uintptr_t> unfenced_flags;  // where relaxed reads have found releases that no fence has acquired yet
  std::uint64_t barriers_passed = 0;
  // These only serve to explain a race.
  const emu::Site* last_barrier = nullptr;
  const emu::Site* last_split_wait = nullptr;
  const emu::Site* last_flag_read = nullptr;     // a relaxed read of global memory whose result was used
  const emu::Site* last_release_read = nullptr;  // the last that found a release there
  const emu::Site* last_reduction = nullptr;     // the last red that met a release
  std::uint64_t volatile_value = 0;              // what the running lane's volatile load is about to read

 private:
  using LaneMatrix = std::array<std::array<Epoch, emu::kWarpSize>, emu::kWarpSize>;
  struct WarpState {
    Epoch barrier_epoch;  // of its last barrier of all lanes
    bool has_matrix = false;
    const emu::Site* last_barrier = nullptr;
    std::uint32_t last_members = 0;
    std::unique_ptr<LaneMatrix> seen;  // seen[i][j]: lane j's lower epochs happen before lane i
    std::optional<JointRelease> joint;
  };

  void forget_releases();
  void enter(const Segment& segment);
  [[nodiscard]] std::span<emu::Lane> lanes_of(unsigned warp_index) const;
  static emu::LaneMask mask_of(std::span<emu::Lane> warp) { return emu::kAllLanes >> (emu::kWarpSize - warp.size()); }
  // As find(), for a caller that wants only what the lane has acquired. A JointRelease has none of that.
  [[nodiscard]] const ThreadState* own_state_of(const emu::Lane& lane) const {
    return lane.rank < lanes_.size() ? lanes_[lane.rank].get() : nullptr;
  }
  // Joins one of the clocks of each lane into `clock`. `clock_of` takes a ThreadSync.
  template <class ClockOf>
  void join_clocks_of(emu::LaneGroup lanes, ClockOf clock_of, VectorClock& clock) const;
  // Gives each lane its part of the warp's JointRelease.
  void separate_lanes(unsigned warp_index);
  [[nodiscard]] VectorClock acquired_by_block() const;
  void add_barriers(VectorClock& clock, unsigned warp_index) const;

  Time renumbered_at_;              // last_renumbering() when it last served a launch
  EpochRange segment_, own_ticks_;  // the block's share of it
  std::array<WarpState, emu::kMaxThreadsPerBlock / emu::kWarpSize> warps_;
  bool has_warp_state_ = false, has_lane_sync_ = false;
  // Masks of the warps that have a JointRelease, and of those in which a lane has a ThreadState.
  std::uint32_t joint_warps_ = 0, warps_with_lane_states_ = 0;
  std::vector<std::unique_ptr<ThreadState>> lanes_;
  std::map<unsigned, ThreadSync> counted_barriers_;
  ThreadSync group_arrivals_;
  bool waits_for_arrivals_ = false;    // the next block barrier is the wait of a split one
  bool passed_split_barrier_ = false;  // the last one was
};

inline BlockState& state_of(const emu::Lane& lane) {
  return *static_cast<BlockState*>(static_cast<FastState*>(lane.detector_state));
}
inline Epoch epoch_of(const emu::Lane& lane) { return epoch_of(state_of(lane), lane); }
inline BlockState& state_of(const emu::Block& block) { return *static_cast<BlockState*>(block.detector_state.get()); }

}  // namespace warpsan::detect
