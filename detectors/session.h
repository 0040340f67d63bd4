// Starts the detectors when the runtime is loaded.
#pragma once

#include "detectors/report/options.h"

namespace warpsan::detect {

const report::Options& options();

}  // namespace warpsan::detect
