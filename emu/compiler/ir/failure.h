// How warpsan-lower ends when it cannot go on.
#pragma once

#include <string>

#include "emu/abi/exit_status.h"

namespace warpsan::compiler {

// Prints the message and exits. `status` is one of exit_status's, and says whose fault it is.
[[noreturn]] void fail(int status, const std::string& message);

}  // namespace warpsan::compiler
