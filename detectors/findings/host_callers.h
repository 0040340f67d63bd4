// Turns the host's call stack at a site into source lines, from the line tables of the program's own files.
#pragma once

#include <vector>

#include "detectors/report/finding.h"
#include "emu/abi/records.h"

namespace warpsan::detect {

// The calls that led to the site's function, innermost first. Code that has no line table is left out.
std::vector<report::StackFrame> host_callers_of(const emu::Site& site);

}  // namespace warpsan::detect
