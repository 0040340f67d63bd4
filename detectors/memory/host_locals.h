// The bounds of the calling host thread's local variables, which compiled code announces (emu/compiler/host/locals.h).
//
// Nothing announces that a function has ended, which it can do by an exception, longjmp() or a switch of fibers as
// well. So what is remembered may be stale, and a variable is believed only once unwinding the stack has found its
// frame.
#pragma once

#include <optional>

#include "detectors/memory/heap_blocks.h"

namespace warpsan::detect {

// The live variable that holds `address`, if a range of `bytes` from there leaves it.
std::optional<HostRange> local_overrun_by(std::uintptr_t address, std::size_t bytes);

// One activation of a function.
struct HostFrame {
  std::uintptr_t end = 0;             // its canonical frame address, just above its return address
  std::uintptr_t return_address = 0;  // tells it from most later frames in the same place
  std::uintptr_t stack = 0;           // the end of the outermost frame, since a thread may switch between stacks
};

// None unless the address is on the calling thread's present stack.
std::optional<HostFrame> frame_holding(std::uintptr_t address);
// For a frame of the calling thread. False if that cannot be told.
bool has_returned(const HostFrame& frame);

}  // namespace warpsan::detect

// `frame` is where the function's return address lies. A size of 0 ends the variable's life.
extern "C" void __warpsan_on_host_local(const void* frame, const void* begin, std::size_t size);
