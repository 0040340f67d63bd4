#pragma once

#include "tools/warpsan/request.h"

namespace warpsan::driver {

// Writes the files that nvcc would write for `request`, and returns the exit status.
int build_outputs(Request request);

}  // namespace warpsan::driver
