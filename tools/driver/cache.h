// Remembers the file that a step of a build made, for as long as nothing that the step read has changed.
//
// A step is named by its key: the command line, and the identity of the tools. Its entry lists every file that it read,
// and every path at which a new file would have been read instead. Entries and their files are never changed in place,
// and a process uses them through hard links in a folder of its own, so parallel runs and eviction need no lock.
// Both carry a digest, and one that does not match its digest is a miss.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "tools/common/failure.h"
#include "tools/common/files.h"
#include "tools/common/words.h"

namespace warpsan::driver {

struct Artifact {
  fs::path path;
  std::string digest;    // of its content; set by the cache
  std::string messages;  // the tool's warnings, shown again on a hit
  Words files_read;
  Words paths_absent;
  bool reusable = true;
};

// A tool could not write its output.
class DiskFull : public Failure {
 public:
  explicit DiskFull(const std::string& message) : Failure(exit_status::kUsage, message) {}
};

// Identifies a tool. It changes when the tool is rebuilt, but not when the same package is installed again, so a cache
// that CI restores on a new machine still serves.
std::string version_of(const fs::path& tool);

class Cache {
 public:
  // Where the cache cannot be written, or is switched off, steps simply always run.
  Cache();
  ~Cache();
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;

  [[nodiscard]] bool is_enabled() const { return !folder_.empty() && !is_full_; }

  // An unused path that ends in `name`. It is removed with this object.
  fs::path scratch(const std::string& name);
  fs::path scratch_copy(const fs::path& file, const std::string& name);

  // On a miss, `step` writes the file at `path` and fills in what it read, or throws. Any thread may call this.
  // If the cache's disk fills up, `step` runs again in the folder for temporary files.
  Artifact find_or_make(const Words& key, const std::string& name, const std::function<void(Artifact&)>& step);

 private:
  std::optional<Artifact> find(const Words& key, const std::string& name);
  void store(const Words& key, const Artifact& artifact, std::int64_t started);
  void trim() const;
  void give_up_on_full_disk();

  std::uint64_t size_limit_;
  fs::path folder_;
  std::optional<TemporaryFolder> work_;
  std::optional<TemporaryFolder> overflow_;  // takes the place of `work_` once `is_full_` is set
  std::once_flag overflow_made_;
  std::atomic<bool> is_full_ = false;
  std::atomic<unsigned> scratch_count_ = 0;
  std::atomic<bool> has_grown_ = false;
};

}  // namespace warpsan::driver
