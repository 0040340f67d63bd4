#include "detectors/debug/clock.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <span>

#include "emu/abi/debug_records.h"

namespace warpsan::debug {

void Clock::tick() {
  const emu::Lane* lane = __warpsan_current_lane;
  if (lane != nullptr && control_.watched_bytes != 0) watch_local(*lane);
  if (control_.clock == control_.alarm) call_gdb(Stop::alarm);
  ++control_.clock;
  if (lane == nullptr) return;
  for (const std::uint64_t part : {lane->block->execution->serial, lane->block->number, std::uint64_t{lane->rank}})
    boost::hash_combine(control_.digest, part);
}

void Clock::stop(Stop reason) {
  call_gdb(reason);
  tick();
}

void Clock::call_gdb(Stop reason) {
  control_.stop = reason;
  __warpsan_debug_stop();
  mute_output(control_.is_replaying);
  while (const LaneView* shown = std::exchange(control_.shown, nullptr)) {
    control_.focus = shown->lane;
    const auto* const running = std::exchange(__warpsan_debug_lane, &control_.focus);
    __warpsan_debug_run_pad(static_cast<const std::byte*>(shown->return_address) + emu::kStopPadOffset, shown->frame);
    __warpsan_debug_lane = running;
  }
}

void Clock::mute_output(bool mutes) {
  if (mutes == (saved_outputs_.front() >= 0)) return;
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    int& saved = saved_outputs_.at(output - STDOUT_FILENO);
    const int replacement = mutes ? open("/dev/null", O_WRONLY | O_CLOEXEC) : saved;
    saved = mutes ? fcntl(output, F_DUPFD_CLOEXEC, 0) : -1;
    dup2(replacement, output);
    close(replacement);
  }
}

void Clock::note_write(const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  if (start < control_.watched + control_.watched_bytes && control_.watched < start + size)
    control_.last_write = control_.clock - 1;
}

// Its shared memory was another block's.
void Clock::note_new_block(const emu::Block& block) {
  if (control_.watched - reinterpret_cast<std::uintptr_t>(block.shared_window) < block.execution->shared_window_bytes)
    control_.last_write = Control::kNever;
}

// Nothing announces a write to a local, so this looks for a change since the lane's last tick.
void Clock::watch_local(const emu::Lane& lane) {
  const std::uintptr_t offset = control_.watched - reinterpret_cast<std::uintptr_t>(lane.stack);
  const std::size_t stack_bytes = lane.block->execution->stack_bytes;
  if (offset >= stack_bytes || control_.watched_bytes > stack_bytes - offset) return;
  const std::span<const std::byte> value(lane.stack + offset, control_.watched_bytes);
  if (!std::ranges::equal(value, local_value_)) {
    control_.last_write = local_seen_at_;
    local_value_.assign(value.begin(), value.end());
  }
  local_seen_at_ = control_.clock;
}

}  // namespace warpsan::debug
