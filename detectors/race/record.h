// Taking an access through shadow memory, cell by cell: the slow path behind the inlined checks, and the only one for
// copies and host code. rule.h has the race rule.
#pragma once

#include <functional>

#include "detectors/shadow/shadow.h"

namespace warpsan::detect {

// Checks the range, which lies in the current access's object, for races, and remembers the access.
void record(CurrentAccess& current, std::uintptr_t address, std::size_t bytes);

// As record(), for a volatile or atomic access. `perform` runs first, under the lock of the first cell, so that the
// access and what it releases or acquires are one step. It gets the location's History, or null if the cell has not
// spilled and `needs_history` is false.
void record_relaxed(CurrentAccess& current, std::uintptr_t address, std::size_t bytes, bool needs_history,
                    const std::function<void(History*)>& perform);

// For the checking build, when a fast path has recorded the access.
void cross_check_recorded(CurrentAccess current, std::uintptr_t address, std::size_t bytes);

// Calls `change` on the history of the location that starts at `address`, and records no access.
void change_history(CurrentAccess current, std::uintptr_t address, const std::function<void(History&)>& change);

// Makes an asynchronous copy's write into the current access, which is a plain write.
void complete_async_write(CurrentAccess current, std::uintptr_t address, std::size_t bytes);
// For the checking build, when a fast path has done that.
void cross_check_completed_write(CurrentAccess current, std::uintptr_t address, std::size_t bytes);

}  // namespace warpsan::detect
