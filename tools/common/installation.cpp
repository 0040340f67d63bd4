#include "tools/common/installation.h"

#include <fmt/core.h>

#include "tools/common/failure.h"
#include "tools/common/process.h"

namespace warpsan::installation {
namespace {

fs::path required_part(fs::path path) {
  if (is_present(path)) return path;
  throw Failure(exit_status::kInternal, fmt::format("'{}' is missing; build or install warpsan again", path.string()));
}

fs::path required_tool(const char* override_variable, const char* usual_name, const char* package) {
  const std::string chosen = variable(override_variable);
  const std::string name = chosen.empty() ? usual_name : chosen;
  if (const auto found = find_program(name)) return *found;
  throw Failure(exit_status::kUnsupported,
                fmt::format("cannot find '{}'; install {}, or set {} to its path", name, package, override_variable));
}

}  // namespace

const fs::path& prefix() {
  static const fs::path folder = fs::canonical("/proc/self/exe").parent_path().parent_path();
  return folder;
}

fs::path libraries() { return prefix() / "lib"; }
fs::path parts() { return libraries() / "warpsan"; }
fs::path toolkit() { return parts() / "cuda"; }
fs::path precompiled_headers() { return parts() / "precompiled"; }

std::vector<fs::path> header_folders() {
  return {parts() / "thrust_shim", parts() / "include", parts() / "detectors_include"};
}

fs::path cache_folder() {
  if (const fs::path chosen = variable("WARPSAN_CACHE_DIR"); !chosen.empty()) return fs::absolute(chosen);
  if (const fs::path caches = variable("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "warpsan";
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".cache" / "warpsan" : fs::path();
}

fs::path runtime() { return required_part(libraries() / "libwarpsan.so"); }
fs::path lowering_tool() { return required_part(parts() / "warpsan-lower"); }
fs::path abi_hash_file() { return required_part(parts() / "abi_hash"); }
fs::path link_flags_file() { return required_part(parts() / "link_flags"); }

const fs::path& clang() {
  static const fs::path program = required_tool("WARPSAN_CLANG", "clang++-19", "clang-19");
  return program;
}

fs::path linker() { return required_tool("WARPSAN_LLD", "ld.lld-19", "lld-19"); }

fs::path clang_resources() { return fs::canonical(clang()).parent_path().parent_path() / "lib" / "clang"; }

bool has_openmp() { return is_present(clang_resources().parent_path() / "libomp.so"); }

}  // namespace warpsan::installation
