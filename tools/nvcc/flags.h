// Reads nvcc's command line.
#pragma once

#include "tools/nvcc/request.h"

namespace warpsan::nvcc {

// Takes nvcc's flags, and --cccl. Anything wrong with them, or a missing input, is a Failure with status 64.
Request parse_request(const Words& arguments, Dialect dialect = Dialect::nvcc);

}  // namespace warpsan::nvcc
