// Starts the engine, the detectors and the observers when the runtime is loaded.
#pragma once

#include "detectors/session/options/options.h"

namespace warpsan::session {

const Options& options();

}  // namespace warpsan::session
