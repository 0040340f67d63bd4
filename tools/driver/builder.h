// From sources to a self-checking program: clang for each side, the lowering tool, and the linker.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/driver/cache.h"
#include "tools/nvcc/clang_command.h"
#include "tools/nvcc/diagnostics.h"
#include "tools/nvcc/request.h"

namespace warpsan::driver {

// Its members print the tools' messages, and throw a Failure with the right status if a step fails.
class Builder {
 public:
  explicit Builder(nvcc::Request request) : request_(std::move(request)) {}

  [[nodiscard]] const nvcc::Request& request() const { return request_; }
  [[nodiscard]] std::vector<nvcc::Input> sources() const;

  // One object for each source, in order. `files_read` lists the source and its headers.
  std::vector<Artifact> compile();

  // Links a program or shared library.
  void link(const std::vector<Artifact>& objects, const fs::path& output);

  // Compiles and links into the cache. The program is there for as long as this object.
  fs::path cached_program();

  std::string preprocess(const nvcc::Input& source);
  Words headers_of(const nvcc::Input& source);
  void archive(const std::vector<Artifact>& objects, const fs::path& output);
  void write_empty_object(const fs::path& output);

 private:
  Words front_end_command(const nvcc::Input& source, nvcc::Side side, const fs::path& precompiled = {}) const;
  std::optional<Artifact> precompile_for(const nvcc::Input& source, nvcc::Side side);
  Words remap_to_fixed_copies(const Words& files, const std::vector<nvcc::Diagnostic>& errors,
                              std::map<std::string, std::string>& texts);
  void run_clang(Words command, const nvcc::Request& request, Artifact& artifact);
  Artifact compile_side(const nvcc::Input& source, nvcc::Side side);
  Artifact compile_source(const nvcc::Input& source);
  Artifact lower(const nvcc::Input& source, const std::vector<Artifact>& sides);
  Words link_command(const std::vector<Artifact>& objects,
                     const std::function<std::string(const Artifact&)>& name) const;
  std::string run_linker(Words command, const fs::path& output);

  // Each returns what the tool printed.
  std::string run_tool(const Words& command);
  std::string run_front_end(Words command);

  nvcc::Request request_;
  Cache cache_;
};

}  // namespace warpsan::driver
