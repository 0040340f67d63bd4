// The runtime's half of `warpsan debug`. The other half is the gdb extension in tools/gdb.
#pragma once

#include "detectors/report/finding.h"
#include "detectors/session/options/options.h"

namespace warpsan::debug {

// Called once, before any launch. Does nothing unless the options ask for a debugger.
void start_serving(const session::Options& options);

// A new finding has been made, on the guilty lane if there is one.
void on_finding(const report::Finding& finding);

}  // namespace warpsan::debug
