// Records a run into a trace, if the options ask for one.
#pragma once

#include "detectors/session/options/options.h"

namespace warpsan::detect {
struct Call;
}

namespace warpsan::trace {

// Called once, before any launch. A file that cannot be created ends the process with status 64.
void start_recording(const session::Options& options);

// Around each outermost Thrust call, on its host thread.
void on_call_begin(const detect::Call& call);
void on_call_end(const detect::Call& call);

}  // namespace warpsan::trace
