// Runs one program under several seeds, and merges what they find.
#pragma once

#include <cstdint>
#include <vector>

#include "detectors/session/options/option_table.h"
#include "tools/common/words.h"

namespace warpsan::cli {

// The seeds count up from that of the options. Only the first run's output is shown. Returns the exit status.
int run_schedules(const Words& command, std::uint64_t count, const std::vector<session::Setting>& settings);

}  // namespace warpsan::cli
