// Picks warpsan's own options out of a command line that also holds nvcc's flags and a program's arguments.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detectors/session/options/option_table.h"
#include "tools/cli/commands.h"

namespace warpsan::cli {

struct Arguments {
  std::vector<session::Setting> settings;  // the options of a run, each checked
  Words rest;
  Words for_program;  // after "--"
};

Arguments split_arguments(const Words& words);

// Removes each "NAME VALUE" or "NAME=VALUE" from `words`, and returns the last value.
std::optional<std::string> take_value(Words& words, std::string_view name);
bool take_flag(Words& words, std::string_view name);

// An entry for a child's environment: the user's WARPSAN_OPTIONS, overridden by `settings`.
std::string options_entry(const std::vector<session::Setting>& settings);

// For a command's help.
std::vector<OptionGroup> run_option_groups();
OptionGroup compiler_option_group();

}  // namespace warpsan::cli
