#include "detectors/debug/protocol.h"

#include <fmt/format.h>

#include "emu/abi/debug_records.h"
#include "emu/core/scheduler/warp_names.h"

warpsan::debug::Control __warpsan_debug_control;
const char* __warpsan_debug_layout = nullptr;

// gdb changes memory while it is stopped here.
[[gnu::noinline]] void __warpsan_debug_stop() { asm volatile("" ::: "memory"); }

// The pad calls the second of these. To gdb that is an ordinary call, which `next` steps over.
asm(R"(
  .pushsection .text
  .globl __warpsan_debug_run_pad
  .type __warpsan_debug_run_pad, @function
__warpsan_debug_run_pad:
  push %rbp
  mov %rsi, %rbp
  lea __warpsan_debug_leave_pad(%rip), %r11
  jmp *%rdi
  .size __warpsan_debug_run_pad, . - __warpsan_debug_run_pad

  .type __warpsan_debug_leave_pad, @function
__warpsan_debug_leave_pad:
  .cfi_startproc
  add $8, %rsp
  pop %rbp
  ret
  .cfi_endproc
  .size __warpsan_debug_leave_pad, . - __warpsan_debug_leave_pad
  .popsection
)");

namespace warpsan::debug {
namespace {

constexpr int kVersion = 2;

#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // Block has private members, but no base and no virtual one
#define FIELD(name) fmt::format(R"("{}": [{}, {}])", #name, offsetof(Record, name), sizeof(Record::name))  // NOLINT
#define RECORD(type, ...)                                                                  \
  [] {                                                                                     \
    using Record = type;                                                                   \
    return fmt::format(R"("{}": {{"size": {}, "fields": {{{}}}}})", #type, sizeof(Record), \
                       fmt::join(std::initializer_list<std::string>{__VA_ARGS__}, ", "));  \
  }()

}  // namespace

std::string describe_layout() {
  using emu::Block, emu::Frame, emu::Lane, emu::LaneState, emu::Site;
  const std::initializer_list<std::string> records = {
      RECORD(Control, FIELD(blocks), FIELD(running_lane), FIELD(finding), FIELD(earlier_file), FIELD(earlier),
             FIELD(stop), FIELD(mode), FIELD(launch), FIELD(block), FIELD(warp), FIELD(goal), FIELD(focus),
             FIELD(wanted), FIELD(mbarriers), FIELD(flights), FIELD(mbarrier_count), FIELD(flight_count), FIELD(clock),
             FIELD(digest), FIELD(last_write), FIELD(alarm), FIELD(is_replaying), FIELD(watched), FIELD(watched_bytes),
             FIELD(meets_ahead), FIELD(shown)),
      RECORD(MbarrierView, FIELD(address), FIELD(block), FIELD(variable), FIELD(offset), FIELD(phase),
             FIELD(pending_arrivals), FIELD(expected_arrivals), FIELD(pending_bytes)),
      RECORD(OperandView, FIELD(address), FIELD(block), FIELD(variable), FIELD(offset)),
      RECORD(FlightView, FIELD(id), FIELD(block), FIELD(site), FIELD(kind), FIELD(shape), FIELD(mbarrier), FIELD(phase),
             FIELD(first), FIELD(second), FIELD(thread), FIELD(bytes), FIELD(is_committed), FIELD(has_read_source)),
      RECORD(AccessId, FIELD(line)),
      RECORD(BlockView, FIELD(next), FIELD(block), FIELD(lanes), FIELD(kernel), FIELD(launch), FIELD(blocks_started),
             FIELD(first_unstarted), FIELD(lane_count), FIELD(stream), FIELD(cluster), FIELD(rank_in_cluster),
             FIELD(shared_memory), FIELD(shared_bytes)),
      RECORD(LaneView, FIELD(lane), FIELD(line), FIELD(site), FIELD(return_address), FIELD(frame), FIELD(errand),
             FIELD(at_line), FIELD(released), FIELD(held), FIELD(is_ahead), FIELD(split_wait), FIELD(mbarrier),
             FIELD(phase), FIELD(async_copies), FIELD(oldest_async_copy)),
      RECORD(Lane, FIELD(block), FIELD(rank), FIELD(state), FIELD(warp_op), FIELD(mask), FIELD(stack)),
      RECORD(Block, FIELD(geometry), FIELD(number)),
      RECORD(Site, FIELD(frame), FIELD(id)),
      RECORD(Frame, FIELD(function), FIELD(file), FIELD(caller), FIELD(line), FIELD(library))};
  const auto number = [](LaneState state) { return static_cast<int>(state); };
  return fmt::format(
      R"({{"version": {}, "stop_pad_offset": {}, "copy_mark": {}, "records": {{{}}}, "warp_ops": ["{}"], "states": {{"{}": "exited", "{}": "block barrier",
          "{}": "counted barrier", "{}": "grid barrier", "{}": "warp primitive", "{}": "polling", "{}": "polling"}}}})",
      kVersion, emu::kStopPadOffset, emu::kCopyMark, fmt::join(records, ", "), fmt::join(emu::kWarpOpNames, R"(", ")"),
      number(LaneState::exited), number(LaneState::block_barrier), number(LaneState::counted_barrier),
      number(LaneState::grid_barrier), number(LaneState::warp_primitive), number(LaneState::polling),
      number(LaneState::stuck));
}

}  // namespace warpsan::debug
