// Which objects a launch may write: its kernel's write set, applied to its arguments.
#pragma once

#include "detectors/happens_before/operation_state.h"

namespace warpsan::detect {

WritableObjects writable_objects_of(const emu::Launch& launch);

}  // namespace warpsan::detect
