#include "tools/common/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "tools/common/failure.h"

namespace warpsan {

bool is_present(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string pattern = fs::absolute(parent) / "warpsan-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Failure(exit_status::kUsage,
                  fmt::format("cannot make a folder in '{}': {}", parent.string(), std::strerror(errno)));
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpsan
