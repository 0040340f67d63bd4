// The detectors' state for an operation and for a block.
//
// Order inside a launch is a hierarchy. A block has one current tick, which each barrier and release advances. All
// that the block did before its last barrier precedes its threads; a warp has a floor and, if it uses partial masks,
// a matrix of what each lane has seen of the others; and sparse clocks exist only for threads that release or acquire.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "detectors/happens_before/call_tags.h"
#include "detectors/happens_before/release_acquire.h"
#include "detectors/happens_before/strided_read_cache.h"
#include "detectors/happens_before/timeline.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::detect {

class Shadow;

// One outermost Thrust call. Its operations share it.
struct Call {
  ~Call();

  const Contract* contract = nullptr;
  const emu::Site* site = nullptr;
  std::uint64_t positions = 0;
  bool internal = false;  // a container's own
  Activity* activity = nullptr;
  Tick run_first = 0, run_end = 0;  // the ticks of its latest launches, back to the last gap
  std::vector<emu::Object*> scratch;
  const emu::Stream* stream = nullptr;
};

struct OperationWatch {
  Knowledge knowledge;  // what precedes the operation; once it has ended, the operation too
  Activity* activity = nullptr;
  std::shared_ptr<Call> call;
  std::uint32_t host_thread = 0;
  std::uint64_t sequence = 0;
  bool probing = false;
  std::chrono::steady_clock::time_point began;

  // The rest is for launches.
  const Segment* segment = nullptr;  // the blocks' first ticks since the last grid barrier
  Stamp horizon = 0;
  Stamp floor = 0;  // no other launch has a later stamp
  SpinLock lock;
  CallTags call_tags;
  ThreadSync at_grid_barrier, past_grid_barrier;
  std::atomic<bool> met_others = false;  // read a flag that another activity released
  Clock acquired_from_others;
};

inline OperationWatch& watch_of(const emu::Operation& operation) {
  return *static_cast<OperationWatch*>(operation.watch.get());
}

// What the inlined checks read.
struct FastState {
  Stamp now = 0;           // a lane's stamp is this plus its Lane::watch_bits plus the site
  Stamp horizon = 0;       // every lower stamp precedes the launch
  Stamp epoch = 0;         // the block's lower stamps precede its last barrier
  Stamp launch_floor = 0;  // see OperationWatch::floor
  // Two threads of the block that differ in these bits can be ordered only by a block barrier. 0 if none can be told.
  Stamp independent_bits = 0;

  // For turning a Thrust call's tags into stamps.
  Stamp first_tag = 0;  // 0 outside a call
  std::uint64_t tags = 0;
  unsigned position_bits = 0;
  unsigned roles_without_positions = 0;

  KnownRuns known_runs;
};

// The bytes of a lane's local memory that hold undefined values. Lane::watch_count is 0 if there are none.
using LocalOrigins = std::map<std::uintptr_t, emu::Origin>;

struct AsyncCopy {
  std::uintptr_t destination;
  std::size_t bytes;
  const emu::Site* completed;  // the ordinary write that it becomes
  std::uint64_t group;
};

struct LaneWatch {
  ThreadSync sync;
  // What its own releasing atomics left at each address. Its later writes there carry that too.
  std::map<std::uintptr_t, ScopedClocks> released_at;
  LocalOrigins local_origins;
  std::vector<AsyncCopy> async_copies;
  std::uint64_t async_groups = 0;
};

// Where an undefined value was last produced at one site.
struct UndefinedSource {
  const emu::Object* object = nullptr;  // null for a shuffle
  std::uintptr_t address = 0;           // or the source lane
  Stamp stamp = 0;                      // 0 if none was
};

class BlockWatch : public FastState {
 public:
  BlockWatch();
  ~BlockWatch();

  void prepare(emu::Block& watched);
  void begin();
  void take_turn();
  void end();

  void pass_block_barrier();
  void pass_warp_barrier(unsigned warp, std::uint32_t members);
  void reach_counted_barrier(const emu::Lane& lane, unsigned id);
  void pass_counted_barrier(unsigned id, std::span<emu::Lane* const> waiting);
  void reach_grid_barrier();
  void pass_grid_barrier();

  void fence(const emu::Lane& lane, Order order, Scope scope);
  // All that precedes the lane's next access. Advances the tick, so that the next access is not included.
  Clock snapshot(const emu::Lane& lane);
  [[nodiscard]] bool has_released(const emu::Lane& lane, std::uintptr_t address) const;
  [[nodiscard]] Membership membership() const;

  // Whether an earlier access by this block precedes the lane's next.
  [[nodiscard]] bool follows_in_block(const emu::Lane& lane, Stamp past) const;
  // The last warp barrier of the lane's warp, if both it and the other thread were members. Otherwise null.
  [[nodiscard]] const emu::Site* last_warp_barrier(const emu::Lane& lane, unsigned other_thread) const;
  [[nodiscard]] bool has_acquired(const emu::Lane& lane, const Party& past) const;
  // Whether this block made the access before its last barrier, if two comparisons can tell.
  [[nodiscard]] bool is_before_barrier(Stamp stamp) const {
    return stamp >= segment_begin_ && stamp < epoch && segment_begin_ != 0;
  }
  // Whether another block of this launch made the access, if one comparison can tell.
  [[nodiscard]] bool is_from_other_block(Stamp stamp) const {
    return stamp - others_begin_ < others_length_ && !owns(stamp);
  }
  [[nodiscard]] bool owns(Stamp stamp) const { return stamp >= segment_begin_ && stamp < segment_end_; }

  // Null until the lane needs one.
  [[nodiscard]] const LaneWatch* find(const emu::Lane& lane) const {
    return lane.rank < lanes_.size() ? lanes_[lane.rank].get() : nullptr;
  }
  LaneWatch& of(const emu::Lane& lane);
  ThreadSync& sync_of(const emu::Lane& lane);

  // Remembers, for a report, where a load or shuffle found an undefined value. Returns the value's origin.
  emu::Origin note_undefined(const emu::Lane& lane, const emu::Site& site, const emu::Object* object,
                             std::uintptr_t address);
  // The lane's own at that site if it has one, and otherwise another lane's, which a shuffle may have brought.
  [[nodiscard]] const UndefinedSource& undefined_source(const emu::Lane& lane, std::uint32_t site_id) const;

  emu::Block* block = nullptr;
  OperationWatch* operation = nullptr;
  const Activity* activity = nullptr;
  CallTags call_tags;
  std::unique_ptr<Shadow> shared_shadow;
  ThreadSync sync;  // common to all lanes since the last barrier
  std::uint64_t barriers_passed = 0;
  const emu::Site* last_barrier = nullptr;
  const emu::Site* last_flag_read = nullptr;
  const emu::Site* last_release_read = nullptr;  // the last that found a release there
  std::uint64_t volatile_value = 0;

 private:
  using LaneMatrix = std::array<std::array<Stamp, emu::kWarpSize>, emu::kWarpSize>;
  struct WarpWatch {
    Stamp floor = 0;
    bool has_matrix = false;
    const emu::Site* last_barrier = nullptr;
    std::uint32_t last_members = 0;
    std::unique_ptr<LaneMatrix> seen;  // seen[i][j]: lane j's lower stamps precede lane i
  };

  void enter(const Segment& segment);
  void advance();

  Stamp segment_begin_ = 0, segment_end_ = 0;
  Stamp others_begin_ = 0, others_length_ = 0;  // the segment that it shares with other blocks, while it is in it
  std::array<WarpWatch, emu::kMaxThreadsPerBlock / emu::kWarpSize> warps_;
  bool has_warp_state_ = false, has_lane_sync_ = false;
  std::vector<std::unique_ptr<LaneWatch>> lanes_;
  std::map<unsigned, ThreadSync> counted_barriers_;
  std::map<std::uint32_t, std::vector<UndefinedSource>> undefined_sources_;  // by site id, then by thread
};

inline BlockWatch& watch_of(const emu::Lane& lane) {
  return *static_cast<BlockWatch*>(static_cast<FastState*>(lane.watch));
}
inline BlockWatch& watch_of(const emu::Block& block) { return *static_cast<BlockWatch*>(block.watch.get()); }

}  // namespace warpsan::detect
