// The runtime's half of `warpsan debug`. The other half is the gdb extension in tools/gdb.
#pragma once

#include <memory>
#include <string>

#include "detectors/findings/observer.h"

namespace warpsan::debug {

// The text of a finding as the report will show it; empty if the options hide it.
using Preview = std::string (*)(report::Finding finding);

// Stops once, to let gdb set itself up. The observer needs the engine to run with one worker.
std::unique_ptr<detect::Observer> make_debugger(Preview preview);

}  // namespace warpsan::debug
