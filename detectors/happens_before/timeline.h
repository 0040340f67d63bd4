// Who owns each tick, and happens-before between whole activities.
//
// An *activity* is a launch, a Thrust call, a copy, or a stretch of a host thread between two synchronisations. Each is
// the n-th on a *timeline*: a stream or a host thread. Timelines are to this detector what threads are to
// ThreadSanitizer. A vector clock holds, for each timeline, the last activity that happens before the clock's owner.
//
// A release inside a kernel passes on only part of an activity, so a clock can also have entries for single threads,
// warps and blocks. Programs without fences or releasing atomics never create any.
//
// A collection (session/long_runs.cpp) frees the activities that no epoch leads to, and may renumber the ticks. So
// outside shadow memory, a Tick or a pointer to an Activity or Segment is good only while an operation runs or a host
// thread has a UsingTicks. What must last longer is kept as a Time or an ActivityPin.
#pragma once

#include <warpsan/contract.h>

#include <atomic>
#include <compare>
#include <cstdint>
#include <utility>

#include "detectors/happens_before/epoch.h"
#include "detectors/happens_before/vector_clock.h"
#include "emu/core/device/operation.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {

// The number that a tick would have if ticks were never renumbered.
struct Time {
  std::uint64_t steps = 0;

  auto operator<=>(const Time&) const = default;
  Time operator+(Tick ticks) const { return {steps + ticks}; }
  Tick operator-(Time earlier) const { return steps - earlier.steps; }
};
// The keys of a vector clock have room for no more.
constexpr Time kTimeLimit{std::uint64_t{1} << 51};

// It lives for as long as an epoch in shadow memory leads to it, or it has a pin.
struct Activity {
  enum class Kind : std::uint8_t { launch, call, transfer, host };

  Kind kind = Kind::host;
  bool releases = false;  // it has a fence, a releasing atomic or a counted barrier, so clocks may name its threads
  bool muted = false;     // its findings are not wanted
  bool has_free_overlap = false;  // its contract lets some roles overlap at any position
  bool computes = false;   // kernels make its accesses, its own or a library's, and not a copy engine or the host
  bool allocates = false;  // it is a stream-ordered allocation
  bool outlasts_its_call = false;  // it is a synchronous copy from pageable memory
  bool signals_early = false;      // as in emu::Launch
  std::atomic<bool> finished = false;
  std::uint64_t timeline = 0;               // a clock_key
  std::atomic<std::uint64_t> sequence = 0;  // on its timeline, from 1
  Tick first_tick = 0;
  Time first_time;
  std::uint64_t first_blocks = 0;  // in its first segment, before any collection
  mutable std::atomic<std::uint64_t> pins = 0;
  std::uint64_t launch_number = 0;  // of a launch, or of a call's first
  std::uint32_t host_thread = 0;    // that queued it; the main thread is 0
  const char* api = "";
  const emu::Site* site = nullptr;  // the user's call
  const emu::Stream* stream = nullptr;
  emu::Replay replay;
  const emu::Kernel* kernel = nullptr;
  emu::Dim3 grid, block;
  const Contract* contract = nullptr;
  std::uint16_t indirect_roles = 0;  // of a call, a bit for each range that finds its elements through indices
  unsigned position_bits = 0;        // a call's threads are numbered role << position_bits | position
};

// It must get its first segment before the next collection.
Activity& new_activity();

// A pointer that keeps an activity, and its first tick, from being collected. `Pinned` is Activity, const or not.
template <class Pinned = const Activity>
class ActivityPin {
 public:
  ActivityPin() = default;
  explicit ActivityPin(Pinned* activity) : activity_(activity) {
    if (activity_ != nullptr) ++activity_->pins;
  }
  ActivityPin(const ActivityPin& other) : ActivityPin(other.activity_) {}
  ActivityPin(ActivityPin&& other) noexcept : activity_(std::exchange(other.activity_, nullptr)) {}
  ActivityPin& operator=(ActivityPin other) noexcept {
    std::swap(activity_, other.activity_);
    return *this;
  }
  ~ActivityPin() {
    if (activity_ != nullptr) --activity_->pins;
  }

  [[nodiscard]] Pinned* get() const { return activity_; }

 private:
  Pinned* activity_ = nullptr;
};

// True for a role that is not a range, such as a comparator. Its tags name no element, and it conflicts even with
// itself.
inline bool has_no_positions(const Contract& contract, unsigned role) {
  return contract.rules[role * contract.role_count + role].overlap == Overlap::never;
}

// No thread makes the accesses of a bulk copy or a matrix product, so such an *asynchronous operation* has a tick of
// its own. The operations of a *queue* end in the order in which they started, and one entry in a clock serves them
// all. Each block has these queues, and one more for each mbarrier that its copies signal. The first two are one for
// each thread, and the third one for each warpgroup. See async_operations.h.
enum class Queue : std::uint16_t { none, bulk_reads, bulk_writes, products, first_of_barriers };

// Consecutive ticks that were given to one activity. Each block from `first_block` on has 2^block_shift of them.
struct Segment {
  Tick first = 0, end = 0;
  Time time;  // of the first
  const Activity* activity = nullptr;
  const emu::Kernel* kernel = nullptr;  // whose site numbers its epochs use
  std::uint64_t first_block = 0;
  unsigned block_shift = 0;
  std::uint32_t skipped = 0;  // ticks of the first block that a collection has cut off
  Queue queue = Queue::none;  // if the ticks are those of asynchronous operations

  [[nodiscard]] bool contains(Tick tick) const { return tick - first < end - first; }
  [[nodiscard]] Time time_of(Tick tick) const { return time + (tick - first); }
  [[nodiscard]] std::uint64_t block_of(Tick tick) const {
    return first_block + ((skipped + tick - first) >> block_shift);
  }
};

const Segment& reserve_ticks(const Activity& activity, const emu::Kernel* kernel, std::uint64_t first_block,
                             std::uint64_t blocks, unsigned block_shift, Queue queue = Queue::none);
// The same, for the activity's first segment.
const Segment& reserve_first_ticks(Activity& activity, const emu::Kernel* kernel = nullptr, std::uint64_t blocks = 1,
                                   unsigned block_shift = 0);
const Segment& segment_of(Tick tick);
Tick next_tick();
Time next_time();
// Ticks given out before this time may have been renumbered.
Time last_renumbering();
// The lowest tick whose time is this or later. It may be the next.
Tick first_tick_from(Time time);
// The place in the program that made the access.
const emu::Site& site_of(Epoch epoch);

// An epoch, decoded: who made the access.
struct EpochOwner {
  const Activity* activity;
  std::uint64_t block;
  unsigned thread;
  Tick tick;
  Time time;
  Queue queue;  // of an asynchronous operation, which the thread has only started

  explicit EpochOwner(Epoch epoch);
  [[nodiscard]] bool is_asynchronous() const { return queue != Queue::none; }
  [[nodiscard]] unsigned warp() const { return thread / 32; }
  // In a Thrust call, the block and thread fields together encode a role and a position instead.
  [[nodiscard]] unsigned role() const { return (block << 10 | thread) >> activity->position_bits; }
  [[nodiscard]] std::uint64_t position() const {
    return (block << 10 | thread) % (std::uint64_t{1} << activity->position_bits);
  }
};

// The keys of a VectorClock. The entry for a stream or host thread is a sequence number. The entry for a thread, warp,
// block or grid is a Time: every access that it made before then happens before the clock's owner. Each block has
// a number of its own, first_time + block, and warps and larger groups take the ranks that no thread has.
namespace clock_key {
constexpr std::uint64_t stream(std::uint32_t id) { return std::uint64_t{1} << 62 | id; }
constexpr std::uint64_t host_thread(std::uint32_t id) { return std::uint64_t{3} << 61 | id; }
// The lowest key of the block with this number, and the reverse.
constexpr std::uint64_t first_of(Time block_number) { return block_number.steps << 11; }
constexpr Time block_number_in(std::uint64_t key) { return {key >> 11}; }
static_assert(first_of(kTimeLimit) == stream(0));
inline std::uint64_t thread(const Activity& activity, std::uint64_t block, unsigned rank) {
  return first_of(activity.first_time + block) | rank;
}
inline std::uint64_t warp(const Activity& activity, std::uint64_t block, unsigned warp) {
  return thread(activity, block, 1024 + warp);
}
inline std::uint64_t block(const Activity& activity, std::uint64_t block) { return thread(activity, block, 1056); }
inline std::uint64_t grid(const Activity& activity) { return thread(activity, 0, 1057); }
// This one is only a name, for release sequences. No clock has it.
inline std::uint64_t cluster(const Activity& activity, std::uint64_t first_block) {
  return thread(activity, first_block, 1058);
}

// The entry for a queue is a Time too. These keys have the highest bit, and each block has twice as many.
constexpr std::uint64_t first_queue_of(Time block_number) { return std::uint64_t{1} << 63 | block_number.steps << 12; }
constexpr unsigned kMostBarrierQueues = 2000;
std::uint64_t queue(const Activity& activity, std::uint64_t block, Queue queue, unsigned rank);
// The narrowest key that stands for the access.
inline std::uint64_t of(const EpochOwner& owner) {
  return owner.is_asynchronous() ? queue(*owner.activity, owner.block, owner.queue, owner.thread)
                                 : thread(*owner.activity, owner.block, owner.thread);
}
}  // namespace clock_key

// Whether the whole activity, or the one access, happens before the owner of `clock`.
inline bool happens_before(const Activity& activity, const VectorClock& clock) {
  return clock.at(activity.timeline) >= activity.sequence;
}
bool happens_before(const EpochOwner& owner, const VectorClock& clock);

// Drops the entries for the threads, warps, blocks and queues of activities that the clock covers whole, or that have
// been collected. Otherwise kernels that acquire from each other would lengthen it with each launch.
void drop_redundant_entries(VectorClock& clock);

// A vector clock with a *watermark*: an epoch below which every access, by anyone, happens before the clock's owner. In
// a program that uses one stream, the watermark covers all earlier activities, so one comparison of epochs takes the
// place of a look-up in the clock.
class WatermarkedClock {
 public:
  void join(const WatermarkedClock& other);
  // Raises the watermark as far as the clock allows. The ticks below `also_before` of `also`, a launch that has just
  // passed a grid barrier, count as covered too.
  void raise_watermark(const Activity* also = nullptr, Tick also_before = 0);
  // After a collection, the watermark must be raised before it is read.
  [[nodiscard]] bool is_stale() const;
  [[nodiscard]] Epoch watermark() const {
    WARPSAN_DCHECK(!is_stale());
    return epoch_at(watermark_.tick);
  }

  VectorClock clock;

 private:
  struct Watermark {
    Time time;
    // These two follow from the time, and hold until the table has had more collections than this.
    std::uint64_t collections = 0;
    std::size_t covered_segments = 0;
    Tick tick = kFirstTick;
  };
  Watermark watermark_;
};

}  // namespace warpsan::detect
