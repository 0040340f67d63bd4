// The files that a build leaves behind: objects, libraries, programs, preprocessed text and make's rules.
#pragma once

#include "tools/nvcc/request.h"

namespace warpsan::driver {

// Writes the files that nvcc would write for `request`, and returns the exit status.
int build_outputs(nvcc::Request request);

}  // namespace warpsan::driver
