// The memory through which gdb and the runtime talk.
//
// gdb calls no function in the program, since that fails on some processors and at most places where it can stop. It
// reads and writes these records while the program is stopped, and the runtime stops by calling __warpsan_debug_stop().
// The runtime may have no debug information, so it publishes the records' layout as JSON.
#pragma once

#include <cstdint>
#include <string>

#include "emu/core/scheduler/block.h"

namespace warpsan::debug {

enum class Mode : std::uint8_t {
  free,       // each warp moves a line at a time, as on a GPU
  gathering,  // the running lane is about to begin a line; bring its warp there, and then hold
  holding,    // only lanes with an errand pass the start of a line, and only the chosen warp moves at all
  waking,     // the chosen warp waits for others; let them run until it can go on, and then hold
  seeking,    // run at full speed until the chosen block begins, and then hold
  alone,      // only the chosen warp moves, and freely, until it needs the others; then all are free
};

enum class Errand : std::uint8_t {
  none,
  step,    // to any next line
  next,    // to a line that is not in a deeper call than Control::goal
  gather,  // to Control::goal, or to the first line beyond it
};

enum class Stop : std::uint8_t { started, settled, finding, earlier_access, alarm };

enum class SplitWait : std::uint8_t {
  none,
  mbarrier,
  cluster,
  warpgroup,
  over,  // the lane's next attempt will succeed
};

struct LaneView {
  emu::Lane* lane = nullptr;
  const emu::Site* line = nullptr;  // the last that it came to; null if it has not reached the user's code
  const emu::Site* site = nullptr;  // where `point` is
  const void* return_address = nullptr;
  const void* frame = nullptr;
  Errand errand = Errand::none;
  bool at_line = false;   // it has not begun `line`
  bool released = false;  // the wait that Lane::state names is over
  bool held = false;
  bool is_ahead = false;  // it waits just ahead of the line that `site` begins

  // Set from a failed attempt to wait, until one succeeds or the lane does something else that others can see.
  SplitWait split_wait = SplitWait::none;
  const void* mbarrier = nullptr;
  std::int64_t phase = 0;  // whose end it waits for

  // Its cp.async copies that no wait has covered, as of `site`.
  std::uint32_t async_copies = 0;
  const emu::Site* oldest_async_copy = nullptr;
};

struct MbarrierView {
  const void* address = nullptr;
  const emu::Block* block = nullptr;
  const char* variable = nullptr;
  std::uint64_t offset = 0;  // in the variable
  std::uint64_t phase = 0;
  std::int32_t pending_arrivals = 0, expected_arrivals = 0, pending_bytes = 0;
};

// Where an operand of a flight begins. `variable` is null in an allocation.
struct OperandView {
  const void* address = nullptr;
  const emu::Block* block = nullptr;  // whose shared memory it is
  const char* variable = nullptr;
  std::uint64_t offset = 0;
};

// A trace::Flight. A product's two operands are A and B, and a copy's its source and destination.
struct FlightView {
  std::int64_t id = 0;
  const emu::Block* block = nullptr;
  const emu::Site* site = nullptr;
  const char* kind = nullptr;
  const char* shape = nullptr;
  const void* mbarrier = nullptr;
  std::uint64_t phase = 0;
  OperandView first, second;
  std::uint32_t thread = 0, bytes = 0;
  bool is_committed = false, has_read_source = false;
};

struct BlockView {
  BlockView* next = nullptr;
  emu::Block* block = nullptr;
  LaneView* lanes = nullptr;
  const char* kernel = nullptr;
  std::uint64_t launch = 0;
  std::uint64_t blocks_started = 0;   // in its launch, when this one did
  std::uint64_t first_unstarted = 0;  // then; a seed changes the order of blocks
  std::uint32_t lane_count = 0;
  std::uint32_t stream = 0;  // 0: the default stream
  emu::Dim3 cluster;         // the shape of one
  std::uint32_t rank_in_cluster = 0;
  const void* shared_memory = nullptr;
  std::uint64_t shared_bytes = 0;
  bool has_held_lanes = false;
};

// The earlier access of a race, in terms that hold in another run. A field that is not known is kAny.
struct AccessId {
  static constexpr std::uint64_t kAny = ~std::uint64_t{0};

  std::uint64_t line = 0;  // 0: there is none
  std::uint64_t writes = 0;
  std::uint64_t launch = kAny;  // of a Thrust call, its first
  std::uint64_t block = kAny, thread = kAny, phase = kAny;
  std::uint64_t offset = kAny, object_bytes = kAny;
};

struct Control {
  static constexpr std::uint64_t kNever = ~std::uint64_t{0};

  // The runtime writes these.
  BlockView* blocks = nullptr;  // that have started and not finished
  emu::Lane* const* running_lane = nullptr;
  const char* finding = nullptr;
  const char* earlier_file = nullptr;  // set if host code made the earlier access
  AccessId earlier;
  const MbarrierView* mbarriers = nullptr;
  const FlightView* flights = nullptr;
  std::uint32_t mbarrier_count = 0, flight_count = 0;
  Stop stop = Stop::started;
  // The clock counts the moments at which the runtime looks at what gdb has written. A run in which gdb writes the same
  // at the same times is the same run, and `digest` sums up which lanes ran where to confirm that.
  std::uint64_t clock = 0, digest = 0;
  std::uint64_t last_write = kNever;  // the time just before the latest write to the watched bytes

  // gdb writes these.
  std::uint64_t alarm = kNever;  // stop at this time
  bool is_replaying = false;     // the program's output has been seen before
  std::uintptr_t watched = 0, watched_bytes = 0;
  // Lanes also meet ahead of each line, so that a breakpoint finds the whole warp there without another stop.
  bool meets_ahead = false;
  const LaneView* shown = nullptr;  // before going on from a stop, run this lane's stop pad
  Mode mode = Mode::free;
  std::uint64_t launch = 0, block = 0, warp = 0;  // the chosen warp
  const LaneView* goal = nullptr;                 // copied as the program resumes
  emu::Lane* focus = nullptr;
  AccessId wanted;
};

std::string describe_layout();

}  // namespace warpsan::debug

extern "C" {
extern warpsan::debug::Control __warpsan_debug_control;
extern const char* __warpsan_debug_layout;
extern warpsan::emu::Lane* const* __warpsan_debug_lane;
void __warpsan_debug_stop();
void __warpsan_debug_run_pad(const void* pad, const void* frame);
}
