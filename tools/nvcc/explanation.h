// Turns the errors of clang and the linker into what a user should read, and says whose fault a failure is.
#pragma once

#include <string>

#include "tools/nvcc/diagnostics.h"
#include "tools/nvcc/request.h"

namespace warpsan::nvcc {

struct Explanation {
  int status;
  std::string text;
};

Explanation explain_compile_errors(const ClangOutput& output, const Request& request);

// `output` is lld's, with names left mangled.
Explanation explain_link_errors(const std::string& output);

}  // namespace warpsan::nvcc
