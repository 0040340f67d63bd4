// Stops for gdb, and the clock by which it replays a run to go back in it. Control says what the clock counts.
#pragma once

#include <array>
#include <vector>

#include "detectors/debug/protocol.h"

namespace warpsan::debug {

class Clock {
 public:
  explicit Clock(Control& control) : control_(control) {}

  // The runtime is about to look at what gdb may have written.
  void tick();
  void stop(Stop reason);

  // These serve the search for an element's last write. The first takes one that follows the latest tick.
  void note_write(const void* address, std::size_t size);
  void note_new_block(const emu::Block& block);

 private:
  void call_gdb(Stop reason);
  void watch_local(const emu::Lane& lane);
  void mute_output(bool mutes);

  Control& control_;
  std::vector<std::byte> local_value_;  // of the watched bytes, if they are on a lane's stack
  std::uint64_t local_seen_at_ = Control::kNever;
  std::array<int, 2> saved_outputs_ = {-1, -1};
};

}  // namespace warpsan::debug
