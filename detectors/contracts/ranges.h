// Ranges that leave their vector, where no single access shows it.
#pragma once

#include "detectors/happens_before/operation_state.h"

namespace warpsan::detect {

// A range of `call` reaches `offset`, which is outside a vector whose elements end, or start, at offset `bound`.
void report_outside_vector(const Call& call, unsigned role, long long offset, long long bound);

}  // namespace warpsan::detect
