// Who owns each tick, and happens-before between whole activities.
//
// An *activity* is a launch, a Thrust call, a copy, or a stretch of a host thread between two synchronisations. Each is
// the n-th on a *timeline*: a stream or a host thread. Timelines are to this detector what threads are to
// ThreadSanitizer. A vector clock holds, for each timeline, the last activity that happens before the clock's owner.
//
// A release inside a kernel passes on only part of an activity, so a clock can also have entries for single threads,
// warps and blocks. Programs without fences or releasing atomics never create any.
#pragma once

#include <warpsan/contract.h>

#include <atomic>
#include <cstdint>

#include "detectors/happens_before/epoch.h"
#include "detectors/happens_before/vector_clock.h"
#include "emu/core/device/operation.h"

namespace warpsan::detect {

// Never destroyed, because the epochs in shadow memory lead to it.
struct Activity {
  enum class Kind : std::uint8_t { launch, call, transfer, host };

  Kind kind = Kind::host;
  bool releases = false;  // it has a fence, a releasing atomic or a counted barrier, so clocks may name its threads
  bool muted = false;     // its findings are not wanted
  bool has_free_overlap = false;  // its contract lets some roles overlap at any position
  bool computes = false;   // kernels make its accesses, its own or a library's, and not a copy engine or the host
  bool allocates = false;  // it is a stream-ordered allocation
  bool outlasts_its_call = false;  // it is a synchronous copy from pageable memory
  std::atomic<bool> finished = false;
  std::uint64_t timeline = 0;               // a clock_key
  std::atomic<std::uint64_t> sequence = 0;  // on its timeline, from 1
  Tick first_tick = 0;
  std::uint64_t launch_number = 0;  // of a launch, or of a call's first
  std::uint32_t host_thread = 0;    // that queued it; the main thread is 0
  const char* api = "";
  const emu::Site* site = nullptr;  // the user's call
  const emu::Stream* stream = nullptr;
  emu::Replay replay;
  const emu::Kernel* kernel = nullptr;
  emu::Dim3 grid, block;
  const Contract* contract = nullptr;
  unsigned position_bits = 0;  // a call's threads are numbered role << position_bits | position
};

Activity& new_activity();

// True for a role that is not a range, such as a comparator. Its tags name no element, and it conflicts even with
// itself.
inline bool has_no_positions(const Contract& contract, unsigned role) {
  return contract.rules[role * contract.role_count + role].overlap == Overlap::never;
}

// Consecutive ticks that were given to one activity. Each block from `first_block` on has 2^block_shift of them.
struct Segment {
  Tick first = 0, end = 0;
  const Activity* activity = nullptr;
  const emu::Kernel* kernel = nullptr;  // whose site numbers its epochs use
  std::uint64_t first_block = 0;
  unsigned block_shift = 0;

  [[nodiscard]] bool contains(Tick tick) const { return tick - first < end - first; }
};

const Segment& reserve_ticks(const Activity& activity, const emu::Kernel* kernel, std::uint64_t first_block,
                             std::uint64_t blocks, unsigned block_shift);
const Segment& segment_of(Tick tick);
Tick next_tick();
// The place in the program that made the access.
const emu::Site& site_of(Epoch epoch);

// An epoch, decoded: who made the access.
struct EpochOwner {
  const Activity* activity;
  std::uint64_t block;
  unsigned thread;
  Tick tick;

  explicit EpochOwner(Epoch epoch);
  [[nodiscard]] unsigned warp() const { return thread / 32; }
  // In a Thrust call, the block and thread fields together encode a role and a position instead.
  [[nodiscard]] unsigned role() const { return (block << 10 | thread) >> activity->position_bits; }
  [[nodiscard]] std::uint64_t position() const {
    return (block << 10 | thread) % (std::uint64_t{1} << activity->position_bits);
  }
};

// The keys of a VectorClock. The entry for a stream or host thread is a sequence number. The entry for a thread, warp,
// block or grid is a tick: every access that it made before that tick happens before the clock's owner. Each block has
// a number of its own, first_tick + block, and warps and larger groups take the ranks that no thread has.
namespace clock_key {
constexpr std::uint64_t stream(std::uint32_t id) { return std::uint64_t{1} << 62 | id; }
constexpr std::uint64_t host_thread(std::uint32_t id) { return std::uint64_t{3} << 61 | id; }
inline std::uint64_t thread(const Activity& activity, std::uint64_t block, unsigned rank) {
  return (activity.first_tick + block) << 11 | rank;
}
inline std::uint64_t warp(const Activity& activity, std::uint64_t block, unsigned warp) {
  return thread(activity, block, 1024 + warp);
}
inline std::uint64_t block(const Activity& activity, std::uint64_t block) { return thread(activity, block, 1056); }
inline std::uint64_t grid(const Activity& activity) { return thread(activity, 0, 1057); }
}  // namespace clock_key

// Whether the whole activity, or the one access, happens before the owner of `clock`.
inline bool happens_before(const Activity& activity, const VectorClock& clock) {
  return clock.at(activity.timeline) >= activity.sequence;
}
bool happens_before(const EpochOwner& owner, const VectorClock& clock);

// A vector clock with a *watermark*: an epoch below which every access, by anyone, happens before the clock's owner. In
// a program that uses one stream, the watermark covers all earlier activities, so one comparison of epochs takes the
// place of a look-up in the clock.
class WatermarkedClock {
 public:
  void join(const WatermarkedClock& other);
  // Raises the watermark as far as the clock allows. The ticks below `also_before` of `also`, a launch that has just
  // passed a grid barrier, count as covered too.
  void raise_watermark(const Activity* also = nullptr, Tick also_before = 0);
  [[nodiscard]] Epoch watermark() const { return epoch_at(watermark_); }

  VectorClock clock;

 private:
  std::size_t covered_segments_ = 0;
  Tick watermark_ = kFirstTick;
};

}  // namespace warpsan::detect
