// Recording an access in shadow memory, and which bytes nothing has written.
#pragma once

#include <functional>
#include <vector>

#include "detectors/shadow/shadow.h"

namespace warpsan::detect {

// Checks the range, which lies in the accessor's object, for races, and remembers the access.
void record(Accessor& accessor, std::uintptr_t address, std::size_t bytes);

// As record(), for a volatile or atomic access. `perform` runs first, under the lock of the first cell, so that the
// access and what it releases or acquires are one step. It gets the location's history, or null if that is plain
// and `needs_history` is false.
void record_relaxed(Accessor& accessor, std::uintptr_t address, std::size_t bytes, bool needs_history,
                    const std::function<void(History*)>& perform);

// Calls `change` on the history of the location that starts at `address`, and records no access.
void change_history(Accessor accessor, std::uintptr_t address, const std::function<void(History&)>& change);

// Makes an asynchronous copy's write into the accessor's, which is a plain one.
void complete_async_write(Accessor accessor, std::uintptr_t address, std::size_t bytes);

struct Run {
  std::size_t offset, bytes;
};
// The parts of a range that nothing has written, as offsets from its start.
std::vector<Run> unwritten_runs(const emu::Object& object, std::uintptr_t address, std::size_t bytes);
void mark_unwritten(const emu::Object& object, std::uintptr_t address, std::size_t bytes);

}  // namespace warpsan::detect
