// Ending a run before the program does: --halt-on-error and --stop-after.
#pragma once

#include "detectors/session/options/options.h"

namespace warpsan::session {

// Arms those of these options that are set.
void add_early_stops(const Options& options);
// The program has ended by itself, so its report is complete.
void cancel_early_stops();

}  // namespace warpsan::session
