// A kernel that covers too little of its output leaves a tail unwritten. Host code's uses of it cannot be seen, so the
// copy that takes it to the host is a warning.
#pragma once

#include "detectors/happens_before/timeline.h"
#include "emu/abi/object.h"

namespace warpsan::detect {

// For a copy of `bytes` at `address` to the host, whose read has been recorded.
void check_copied_tail(const Activity& copy, const emu::Site& site, const emu::Object& object, std::uintptr_t address,
                       std::size_t bytes);

}  // namespace warpsan::detect
