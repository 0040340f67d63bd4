// The subcommands. Each lives in a file of its own and has one line in the table in commands.cpp, from which the help,
// the manual page and shell completion are made.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/common/words.h"

namespace warpsan::cli {

struct OptionHelp {
  std::string name;        // with its dashes
  std::string value_name;  // empty for a flag
  std::string help;
};

struct OptionGroup {
  std::string title;
  std::vector<OptionHelp> options;
};

struct Command {
  std::string_view name;
  std::string_view usage;    // what follows the name
  std::string_view summary;  // one line
  std::string_view description;
  std::vector<OptionGroup> options;
  // Takes the words after the name and returns the exit status. It may throw Failure or warpsan::UsageError.
  // A --help before any "--" never reaches it.
  int (*run)(const Words& arguments);
};

std::span<const Command> commands();

Command run_command();
Command cc_command();
Command debug_command();
Command trace_command();
Command env_command();
Command report_command();
Command nvcc_command();
Command cxx_command();
Command completion_command();

// Not for people, and so not in the table.
int compile_batch(const Words& words);

}  // namespace warpsan::cli
