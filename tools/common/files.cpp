#include "tools/common/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "tools/common/failure.h"

namespace warpsan {

std::optional<std::string> try_read(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string content;
  std::array<char, 1 << 16> buffer;
  ssize_t count = 0;
  while ((count = read(file, buffer.data(), buffer.size())) > 0) content.append(buffer.data(), count);
  close(file);
  if (count < 0) return std::nullopt;
  return content;
}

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
