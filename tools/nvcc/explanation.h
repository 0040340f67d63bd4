// Turns the errors of clang and the linker into what a user should read, and says whose fault a failure is.
#pragma once

#include <string>

#include "tools/nvcc/diagnostics.h"
#include "tools/nvcc/request.h"

namespace warpsan::nvcc {

struct Explanation {
  int status;
  std::string text;
  // Whether a newer Thrust, CUB or libcu++ than the system's may be what the file lacks, and whether it surely is.
  bool may_need_newer_cccl = false, surely_needs_newer_cccl = false;
};

// Whether, as a file's first error, it makes compiling again with fix-its a waste of time.
bool is_beyond_fix_its(const Diagnostic& error);

Explanation explain_compile_errors(const ClangOutput& output, const Request& request);

// `output` is lld's, with names left mangled.
Explanation explain_link_errors(const std::string& output);

}  // namespace warpsan::nvcc
