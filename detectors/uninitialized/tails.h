// A kernel that covers too little of its output leaves a tail unwritten. Host code's uses of it cannot be seen, so the
// copy that takes it to the host is a warning.
#pragma once

#include "detectors/happens_before/current_access.h"

namespace warpsan::detect {

// `read` has been recorded, and is that of a copy to ordinary host memory or pinned memory.
void check_copied_tail(const CurrentAccess& read);

}  // namespace warpsan::detect
