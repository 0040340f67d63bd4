// The observer that records a run into a trace.
#pragma once

#include <cstdint>
#include <memory>

#include "detectors/findings/observer.h"
#include "detectors/trace/options.h"

namespace warpsan::trace {

// It needs the engine to run with one worker. Throws UsageError if the file cannot be created.
std::unique_ptr<detect::Observer> make_recorder(const TraceOptions& options, std::uint64_t seed);

}  // namespace warpsan::trace
