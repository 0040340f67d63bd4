// How every view speaks of mbarriers, a cluster's barrier, bulk copies and matrix products.
#pragma once

#include <string>

#include "tools/trace/trace_file.h"

namespace warpsan::trace {

// "ring[1][0]", or "in[0] (8 rows of 64 bytes)".
std::string region_called(const TraceFile& trace, const Flight& flight, const Region& region);
// "256 bytes from in[0] to ring[1][0]", or "m64n16k16 on a[0], b[0]".
std::string work_of(const TraceFile& trace, const Flight& flight);
// "phase 2 of full[1]", or "its group".
std::string signal_of(const TraceFile& trace, const Flight& flight);
// "line 50, thread (32,0,0)", or that no wait covered it.
std::string landing_of(const TraceFile& trace, const Flight& flight);

// What an event with a SyncStep did, beyond its kind: "full[1], phase 2: expects 256 bytes; 256 bytes pending".
std::string step_details(const TraceFile& trace, const Event& event);
// "covers flights 3 and 4". Empty if the event is no wait, or was the first to cover none.
std::string flights_covered(const TraceFile& trace, const Event& event);

}  // namespace warpsan::trace
