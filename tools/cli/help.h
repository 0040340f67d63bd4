// The help that the command prints.
#pragma once

#include <string>

#include "tools/cli/commands.h"

namespace warpsan::cli {

inline constexpr std::string_view kTagline =
    "run CUDA and Thrust programs on the CPU, and report races and other faults";

OptionGroup exit_statuses();
OptionGroup environment_variables();

std::string general_help();
std::string command_help(const Command& command);

// In roff.
std::string manual_page();

}  // namespace warpsan::cli
