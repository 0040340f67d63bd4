// Runs clang on one side of a source file: with a precompiled header if one fits, and again with fix-its if it fails.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "tools/common/failure.h"
#include "tools/driver/tool_runner.h"
#include "tools/nvcc/clang_command.h"
#include "tools/nvcc/diagnostics.h"

namespace warpsan::driver {

// Clang refused a source file.
struct CompileFailure : Failure {
  explicit CompileFailure(nvcc::ClangOutput said) : Failure(exit_status::kDoesNotCompile), output(std::move(said)) {}
  nvcc::ClangOutput output;
};

// Any thread may call its members, which throw CompileFailure.
class FrontEnd {
 public:
  FrontEnd(const nvcc::Request& request, Cache& cache, ToolRunner& tools)
      : request_(request), cache_(cache), tools_(tools) {}

  // The side's bitcode.
  Artifact compile(const nvcc::Input& source, nvcc::Side side);

  // Runs clang with more flags, such as -E, and no fix-its. Returns what it printed.
  std::string run_with(const nvcc::Input& source, nvcc::Side side, const Words& flags);

 private:
  // The text that clang reads in place of each file, and the flags that make it do so.
  struct FixedCopies {
    nvcc::Side side;
    std::map<std::string, std::string> texts;
    Words flags;
  };

  [[nodiscard]] Words command_for(const nvcc::Input& source, nvcc::Side side, const fs::path& precompiled = {}) const;
  std::optional<Artifact> precompile_for(const nvcc::Input& source, nvcc::Side side);
  void compile_until_fixed(const Words& command, const nvcc::Request& request, FixedCopies& copies, Artifact& artifact);
  bool add_fixed_copies(const Words& files, const std::vector<nvcc::Diagnostic>& diagnostics, FixedCopies& copies);
  bool add_wrapped_copies(const Words& files, const nvcc::Request& request, FixedCopies& copies);
  void add_copy(const std::string& file, std::string text, FixedCopies& copies);
  nvcc::ClangOutput run_clang(Words command);

  const nvcc::Request& request_;
  Cache& cache_;
  ToolRunner& tools_;
};

}  // namespace warpsan::driver
