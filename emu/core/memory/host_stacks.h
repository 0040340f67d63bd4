// The host's call stack at a launch or an allocation.
//
// A site is only the innermost line that warpsan compiled. With a framework such as Kokkos that is one of the
// framework's own, and the user's line is several calls further out.
#pragma once

#include <cstdint>
#include <span>

#include "emu/abi/records.h"

namespace warpsan::emu {

// A copy of `site` that also stands for the calling thread's present stack, and lasts as long as the run. Null stays
// null. A stack that was seen before costs a few comparisons.
const Site* with_host_stack(const Site* site);

// Return addresses, innermost first. Empty unless with_host_stack() made the site.
std::span<const std::uintptr_t> host_stack_of(const Site& site);

}  // namespace warpsan::emu
