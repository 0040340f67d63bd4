// Volatile and atomic accesses by device code, which may carry releases and acquires.
#pragma once

#include <cstdint>

#include "detectors/happens_before/current_access.h"

namespace warpsan::detect {

// Performs and records an admitted access of 1, 2, 4 or 8 bytes. Returns the old value.
std::uint64_t access_relaxed(Accessor& accessor, void* address, AtomicOp op, std::uint64_t value,
                             std::uint64_t expected, Order order);

}  // namespace warpsan::detect
