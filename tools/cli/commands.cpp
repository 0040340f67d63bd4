#include "tools/cli/commands.h"

namespace warpsan::cli {

std::span<const Command> commands() {
  static const std::vector<Command> table = {
      run_command(),    cc_command(),   debug_command(), trace_command(),      env_command(),
      report_command(), nvcc_command(), cxx_command(),   completion_command(),
  };
  return table;
}

}  // namespace warpsan::cli
