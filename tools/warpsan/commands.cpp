#include "tools/warpsan/commands.h"

namespace warpsan::driver {

std::span<const Command> commands() {
  static const std::vector<Command> table = {
      run_command(),
      cc_command(),
  };
  return table;
}

}  // namespace warpsan::driver
