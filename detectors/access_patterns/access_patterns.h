// The measurement of bank conflicts, sectors and active lanes, which --access-patterns turns on.
#pragma once

#include <memory>

#include "detectors/findings/observer.h"

namespace warpsan::patterns {

// Who keeps each warp's lanes on one line: this observer, or a debugger that has been added before it.
enum class Convergence : std::uint8_t { own, debuggers };

std::unique_ptr<detect::Observer> make_observer(Convergence convergence);

// So far. Not `measured` unless there is an observer.
report::AccessPatterns collect_table();

}  // namespace warpsan::patterns
