// The emulator runs one lane far ahead of the next, but people think of a warp as moving together. This lines the lanes
// up again: a step is one instruction as a group of lanes would have run it side by side. Each lane's own order is
// kept.
#pragma once

#include <span>
#include <vector>

#include "tools/trace/trace_file.h"

namespace warpsan::trace {

// At most one event for each lane, in the order of the lanes.
using Step = std::vector<const Event*>;

// `events` are those of one warp, in the order recorded.
std::vector<Step> steps_of_warp(const TraceFile& trace, std::span<const Event* const> events);

// For each of a block's events, a column of a picture in which all warps reach a barrier in the same column.
std::vector<std::int64_t> columns_of_block(const TraceFile& trace, std::span<const Event> events);

}  // namespace warpsan::trace
