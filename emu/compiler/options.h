// What warpsan-lower was asked to do, and how it fails.
#pragma once

#include <string>
#include <vector>

#include "emu/abi/exit_status.h"

namespace warpsan::compiler {

struct Options {
  std::string device_input;  // empty for a file with no device side
  std::string host_input;
  std::string output;
  std::string inlined_calls;  // the bitcode of the runtime's inlined entry points
  std::vector<std::string> library_folders;
  unsigned host_optimisation = 0;
  unsigned architecture = 90;
  bool relocatable = false;
  bool debug = false;
  bool emit_ir = false;
};

// `status` is one of exit_status's.
[[noreturn]] void fail(int status, const std::string& message);

}  // namespace warpsan::compiler
