// Who owns each tick, and the order between whole activities.
//
// An activity is a launch, a Thrust call, a copy, or a stretch of a host thread between two synchronisations. Each is
// the n-th on a timeline: a stream or a host thread. A Clock says which activities precede a point by holding, for
// each timeline, the last that does. It may also hold finer facts, which only releases create.
#pragma once

#include <warpsan/contract.h>

#include <atomic>
#include <cstdint>

#include "detectors/happens_before/epoch.h"
#include "detectors/happens_before/vector_clock.h"
#include "emu/core/device/operation.h"

namespace warpsan::detect {

// Never destroyed, because shadow memory refers to it through its ticks.
struct Activity {
  enum class Kind : std::uint8_t { launch, call, transfer, host };

  Kind kind = Kind::host;
  bool releases = false;          // some of its accesses may be ordered before others' without all of them being
  bool muted = false;             // its findings are not wanted
  bool has_free_overlap = false;  // its contract lets some roles overlap at any position
  std::atomic<bool> finished = false;
  std::uint64_t timeline = 0;
  std::atomic<std::uint64_t> sequence = 0;
  Tick first_tick = 0;
  std::uint64_t launch_number = 0;  // of a launch, or of a call's first
  std::uint32_t host_thread = 0;    // that queued it; the main thread is 0
  const char* api = "";
  const emu::Site* site = nullptr;  // the user's call
  const emu::Stream* stream = nullptr;
  const emu::Kernel* kernel = nullptr;
  emu::Dim3 grid, block;
  const Contract* contract = nullptr;
  unsigned position_bits = 0;  // a call's threads are numbered role << position_bits | position
};

Activity& new_activity();

// Such a role, a comparator's for one, conflicts even with itself, and its tags name no element.
inline bool has_no_positions(const Contract& contract, unsigned role) {
  return contract.rules[role * contract.role_count + role].overlap == Overlap::never;
}

// A run of ticks. Each block of `first_block` onwards has 2^block_shift of them.
struct Segment {
  Tick first = 0, end = 0;
  const Activity* activity = nullptr;
  const emu::Kernel* kernel = nullptr;  // whose site numbers the stamps use
  std::uint64_t first_block = 0;
  unsigned block_shift = 0;

  [[nodiscard]] bool contains(Tick tick) const { return tick - first < end - first; }
};

const Segment& reserve_ticks(const Activity& activity, const emu::Kernel* kernel, std::uint64_t first_block,
                             std::uint64_t blocks, unsigned block_shift);
const Segment& segment_of(Tick tick);
Tick next_tick();

// The maker of a past access.
struct Party {
  const Activity* activity;
  std::uint64_t block;
  unsigned thread;
  Tick tick;

  explicit Party(Stamp stamp);
  [[nodiscard]] unsigned warp() const { return thread / 32; }
  // In a Thrust call, blocks and threads only spell these two.
  [[nodiscard]] unsigned role() const { return (block << 10 | thread) >> activity->position_bits; }
  [[nodiscard]] std::uint64_t position() const {
    return (block << 10 | thread) % (std::uint64_t{1} << activity->position_bits);
  }
};

// The keys of a Clock. Under a timeline's is a sequence number. Under each of the others is a tick: all accesses that
// the thread, warp, block or grid made before that tick precede the clock's owner.
namespace fact {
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
}  // namespace fact

inline bool knows(const Clock& clock, const Activity& activity) {
  return clock.at(activity.timeline) >= activity.sequence;
}
bool knows(const Clock& clock, const Party& party);

// What precedes a point of the program: a clock, and the longest run of ticks from the start that it covers. In most
// programs that run is everything so far, and one comparison settles an access.
class Knowledge {
 public:
  void join(const Knowledge& other);
  // Extends the run as far as the clock allows. The ticks of `also`, an unfinished launch, count as covered.
  void settle(const Activity* also = nullptr, Tick also_before = 0);
  [[nodiscard]] Stamp horizon() const { return stamp_at(horizon_); }

  Clock clock;

 private:
  std::size_t settled_segments_ = 0;
  Tick horizon_ = kFirstTick;
};

}  // namespace warpsan::detect
