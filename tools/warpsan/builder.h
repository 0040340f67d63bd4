// From sources to a self-checking program: clang for each side, the lowering tool, and the linker.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/warpsan/cache.h"
#include "tools/warpsan/front_end.h"
#include "tools/warpsan/request.h"

namespace warpsan::driver {

// Its members print the tools' messages, and throw a Failure with the right status if a step fails.
class Builder {
 public:
  explicit Builder(Request request) : request_(std::move(request)) {}

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] std::vector<Input> sources() const;

  // One object for each source, in order. `files_read` lists the source and its headers.
  std::vector<Artifact> compile();

  // Links a program or shared library.
  void link(const std::vector<Artifact>& objects, const fs::path& output);

  // Compiles and links into the cache. The program is there for as long as this object.
  fs::path cached_program();

  std::string preprocess(const Input& source);
  Words headers_of(const Input& source);
  void archive(const std::vector<Artifact>& objects, const fs::path& output);
  void write_empty_object(const fs::path& output);

 private:
  Words front_end_command(const Input& source, Side side, const fs::path& precompiled = {}) const;
  std::optional<Artifact> precompile_for(const Input& source, Side side);
  Words respelled_copies(const Words& files, std::string_view diagnostics, std::map<std::string, std::string>& texts);
  void run_clang(Words command, const Request& request, Artifact& artifact);
  Artifact compile_side(const Input& source, Side side);
  Artifact compile_source(const Input& source);
  Artifact lower(const Input& source, const std::vector<Artifact>& sides);
  Words link_command(const std::vector<Artifact>& objects,
                     const std::function<std::string(const Artifact&)>& name) const;
  std::string run_linker(Words command, const fs::path& output);

  // Returns what the tool printed.
  std::string run_tool(const Words& command);

  Request request_;
  Cache cache_;
};

}  // namespace warpsan::driver
