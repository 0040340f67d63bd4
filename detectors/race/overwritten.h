// Names every line that takes part in a race on a location, and not only the first pair.
//
// A write replaces a location's history, which is enough to tell whether the location races. But of three lines that
// each thread runs in turn, only the first and the last then meet. A baseline that accepts that pair would accept any
// line added between them. So from its first race on, a location keeps the latest accesses of each site, and compares
// later accesses with those too. It stops when all of them happen before everything that still runs.
//
// It misses a line whose accesses were all replaced before the location's first race.
#pragma once

#include <cstdint>

#include "detectors/shadow/history.h"

namespace warpsan::detect {

// Call it when the location has raced, before the current access is remembered.
void keep_accesses_by_site(History& history);

// For a location that does so. Reports the races of the current access with those accesses, and adds it to them.
void check_overwritten(History& history, const CurrentAccess& current, std::uintptr_t address);

}  // namespace warpsan::detect
