// Starts the detectors when the runtime is loaded.
#pragma once

#include "detectors/session/options/options.h"

namespace warpsan::detect {

const session::Options& options();

}  // namespace warpsan::detect
