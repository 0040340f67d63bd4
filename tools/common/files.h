// Questions about paths that never throw, and folders that clean up after themselves.
#pragma once

#include <filesystem>

namespace warpsan {

namespace fs = std::filesystem;

// False also for a path that cannot be examined.
bool is_present(const fs::path& path);
bool is_same_file(const fs::path& one, const fs::path& other);

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace warpsan
