#include "emu/support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "emu/support/usage_error.h"

namespace warpsan {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view verb, const std::string& path, int cause) {
  throw UsageError(fmt::format("cannot {} '{}': {}", verb, path, std::generic_category().message(cause)));
}

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags) : number_(open(path.c_str(), flags | O_CLOEXEC, DEFFILEMODE)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    const int cause = errno;
    if (is_open()) close(number_);
    errno = cause;
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

// Unlike fs::canonical, this follows a link whose target does not exist yet.
fs::path link_target(const std::string& path) {
  constexpr int kMostLinks = 40;
  fs::path target = path;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(target, ignored); ++links) {
    if (links == kMostLinks) fail("write", path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  return target;
}

fs::path temporary_beside(const fs::path& target) {
  return target.parent_path() / fmt::format(".warpsan-{}-{:08x}.tmp", getpid(), std::random_device{}());
}

}  // namespace

// Renaming over /dev/stdout or a pipe would replace it, not write to it.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
}

std::optional<std::string> try_read_file(const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  if (!file.is_open()) return std::nullopt;
  std::string content;
  if (struct stat status{}; fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode))
    content.reserve(status.st_size);
  std::array<char, 4096> buffer{};
  while (true) {
    const ssize_t bytes = read(file.number(), buffer.data(), buffer.size());
    if (bytes == 0) return content;
    if (bytes < 0 && errno != EINTR) return std::nullopt;
    if (bytes > 0) content.append(buffer.data(), static_cast<std::size_t>(bytes));
  }
}

std::string read_file(const std::string& path) {
  std::optional<std::string> content = try_read_file(path);
  if (!content) fail("read", path, errno);
  return std::move(*content);
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t bytes = write(descriptor, text.data(), text.size());
    if (bytes < 0 && errno != EINTR && errno != EAGAIN) return false;
    if (bytes > 0) text.remove_prefix(static_cast<std::size_t>(bytes));
  }
  return true;
}

void write_file(const std::string& path, std::string_view content) {
  if (is_stream(path)) {
    const Descriptor stream(path, O_WRONLY | O_APPEND);
    if (!stream.is_open() || !write_all(stream.number(), content)) fail("write", path, errno);
    return;
  }
  const fs::path target = link_target(path);
  const fs::path temporary = temporary_beside(target);
  const Descriptor file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (!file.is_open()) fail("write", path, errno);
  if (!write_all(file.number(), content) || std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    fail("write", path, cause);
  }
}

void require_writable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail("write", path, EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail("write", path, errno);
  if (is_stream(path)) return;
  const fs::path temporary = temporary_beside(link_target(path));
  if (!Descriptor(temporary, O_WRONLY | O_CREAT | O_EXCL).is_open()) fail("write", path, errno);
  unlink(temporary.c_str());
}

std::string expand_placeholders(std::string_view path) {
  std::string expanded;
  while (!path.empty()) {
    std::size_t used = 2;
    if (path.starts_with("%p")) {
      expanded += std::to_string(getpid());
    } else if (path.starts_with("%e")) {
      expanded += program_invocation_short_name;
    } else {
      expanded += path.front();
      used = path.starts_with("%%") ? 2 : 1;
    }
    path.remove_prefix(used);
  }
  return expanded;
}

std::string working_directory() {
  std::error_code ignored;
  return fs::current_path(ignored);
}

std::string full_path(const std::string& path, const std::string& directory) {
  if (path.empty()) return path;
  const fs::path written = fs::path(directory) / path;
  const fs::path normal = written.lexically_normal();
  // Dropping "link/.." would name another file.
  std::error_code ignored;
  const bool same = normal == written || !fs::exists(written, ignored) || fs::equivalent(written, normal, ignored);
  return same ? normal : fs::weakly_canonical(written, ignored);
}

std::string display_path(const std::string& path, const std::string& directory) {
  if (path.empty() || directory.empty()) return path;
  const fs::path full = full_path(path, directory);
  // The compiler records the shell's name for its working directory, which may lead through a link.
  std::error_code ignored;
  for (const fs::path& spelling : {full, fs::weakly_canonical(full.parent_path(), ignored) / full.filename()}) {
    const fs::path relative = spelling.lexically_relative(directory);
    if (!relative.empty() && *relative.begin() != "..") return relative;
  }
  return full;
}

}  // namespace warpsan
