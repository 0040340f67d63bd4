// Keeps a long run from growing, and from using up its ticks.
#pragma once

namespace warpsan::session {

// Call it with the device held, before an operation gets its ticks.
void collect_ticks_if_due();

}  // namespace warpsan::session
