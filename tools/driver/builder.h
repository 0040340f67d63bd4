// From sources to a self-checking program: clang for each side, the lowering tool, and the linker.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/driver/cache.h"
#include "tools/driver/front_end.h"
#include "tools/driver/processor.h"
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

  // Makes a shared library of one batch of a module's deferred kernels. It too is there for as long as this object.
  fs::path compile_batch(const fs::path& bitcode, const std::string& digest, const std::string& batch,
                         KernelForms forms);

  std::string preprocess(const nvcc::Input& source);
  Words headers_of(const nvcc::Input& source);
  void archive(const std::vector<Artifact>& objects, const fs::path& output);
  void write_empty_object(const fs::path& output);

 private:
  std::vector<Artifact> compile_sources();
  std::vector<Artifact> compile_with_suitable_cccl();
  Artifact compile_source(const nvcc::Input& source);
  Artifact lower(const nvcc::Input& source, const std::vector<Artifact>& sides);
  Words link_command(const std::vector<Artifact>& objects,
                     const std::function<std::string(const Artifact&)>& name) const;
  std::string run_linker(Words command, const fs::path& output);
  std::string run_lowering(const Words& command);

  nvcc::Request request_;
  Cache cache_;
  ToolRunner tools_{request_.verbose};
  FrontEnd front_end_{request_, cache_, tools_};
};

}  // namespace warpsan::driver
