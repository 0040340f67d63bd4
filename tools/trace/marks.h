// Finds the events that a finding speaks of.
#pragma once

#include <string>
#include <vector>

#include "tools/trace/trace_file.h"

namespace warpsan::trace {

// One of a finding's guilty locations.
struct Mark {
  Event event;             // for a flight, its issue with the bytes at fault
  std::vector<Id> others;  // of the lanes that share the fault, as at a barrier
  // False if the instruction has no event. This is then the nearest one of its thread.
  bool is_exact = true;
  std::string text;  // in the finding's words
};

struct Marks {
  std::vector<Mark> marks;  // in the order of the locations
  bool is_pair = false;     // the first two are the accesses of a race
};

Marks marks_of(const TraceFile& trace, const report::Finding& finding);

}  // namespace warpsan::trace
