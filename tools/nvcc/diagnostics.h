// Turns what clang and the linker print into what a user should read, and says whose fault a failure is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/nvcc/request.h"

namespace warpsan::nvcc {

// Both sides compile the whole file, so most diagnostics come twice. Keeps the first of each, with its notes.
std::string merge_diagnostics(std::string_view text);

struct Remark {
  std::string file;
  unsigned line = 0, column = 0;
  std::string message;
};

struct CompileError : Remark {
  std::vector<Remark> notes;
};

std::vector<CompileError> compile_errors(std::string_view diagnostics);

struct Explanation {
  int status;
  std::string text;
};

Explanation explain_compile_errors(const std::string& diagnostics, const Request& request);

// `output` is lld's, with names left mangled.
Explanation explain_link_errors(const std::string& output);

}  // namespace warpsan::nvcc
