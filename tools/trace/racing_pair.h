// Finds the two events that a race finding speaks of.
#pragma once

#include <optional>
#include <utility>

#include "tools/trace/trace_file.h"

namespace warpsan::trace {

// In the order of the finding's locations. Empty unless it is a race and both accesses were recorded.
std::optional<std::pair<Event, Event>> racing_pair(const TraceFile& trace, const report::Finding& finding);

}  // namespace warpsan::trace
