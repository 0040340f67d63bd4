// Accesses to the driver API's virtual memory (CUDA C++ Programming Guide, "Virtual Memory Management").
//
// A reservation is one object, and whatever in it is not mapped for reading and writing is poisoned. An access to
// addresses that were never mapped, or not yet made accessible, is out-of-bounds. After cuMemUnmap it is a
// use-after-free, and a write to read-only memory is an invalid-pointer.
//
// WHAT IT MISSES
//   - A stale pointer into a range that has been mapped again.
//   - Reads of unwritten bytes, in a reservation that has been given memory with earlier contents.
#pragma once

#include "detectors/memory/report.h"

namespace warpsan::detect {

// For an access that lies inside the reservation. False, after a report, if it must not happen.
bool is_mapped_for(const UncheckedAccess& access, const emu::Object& reservation);

}  // namespace warpsan::detect
