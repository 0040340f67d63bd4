#include "tools/driver/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <charconv>
#include <ctime>
#include <fstream>
#include <memory>
#include <vector>

#include "emu/support/files.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"

namespace warpsan::driver {
namespace {

constexpr std::uint64_t kDefaultSizeLimit = std::uint64_t{2} << 30U;
constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;
constexpr std::int64_t kAbandonedAfter = kNanosecondsPerSecond * 24 * 60 * 60;
constexpr std::size_t kDigestLength = 32;

// An entry is a list of fields, each ended by a zero byte: the format, the file's digest, and the messages;
// then a path, a stamp and a digest for each input (the last two are empty for a path that must stay absent); then the
// digest of all those fields.
constexpr std::string_view kEntryFormat = "warpsan cache 2";
constexpr std::size_t kHeadingFields = 3;
constexpr std::size_t kInputFields = 3;

std::int64_t nanoseconds(const timespec& time) { return (time.tv_sec * kNanosecondsPerSecond) + time.tv_nsec; }

std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return nanoseconds(time);
}

std::string digest_from(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

std::string digest_of(std::string_view bytes) { return digest_from(XXH3_128bits(bytes.data(), bytes.size())); }

// Empty if the file cannot be read. It goes a piece at a time: for a precompiled header, faulting in memory for the
// whole file would take longer than hashing it.
std::string digest_of_file(const fs::path& path) {
  constexpr std::streamsize kPieceSize = std::streamsize{64} << 10U;
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), &XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(kPieceSize);
  while (file.read(piece.data(), kPieceSize).gcount() > 0) {
    XXH3_128bits_update(state.get(), piece.data(), static_cast<std::size_t>(file.gcount()));
  }
  return file.eof() ? digest_from(XXH3_128bits_digest(state.get())) : "";
}

std::string stamp_from(const struct stat& file) {
  return fmt::format("{} {} {} {}", file.st_ino, file.st_size, nanoseconds(file.st_mtim), nanoseconds(file.st_ctim));
}

// Changes whenever the file is rewritten or replaced. Empty if there is no such file.
std::string stamp_of(const fs::path& path) {
  struct stat file{};
  return stat(path.c_str(), &file) == 0 ? stamp_from(file) : "";
}

std::string pack(const Words& fields) {
  std::string text;
  for (const std::string& field : fields) (text += field) += '\0';
  return text;
}

Words unpack(std::string_view text) {
  Words fields;
  for (std::size_t end = text.find('\0'); end != std::string_view::npos; end = text.find('\0')) {
    fields.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return fields;
}

std::string entry_name(const Words& key) { return digest_of(pack(key)) + ".entry"; }

void mark_used(const fs::path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

bool share(const fs::path& from, const fs::path& to) { return link(from.c_str(), to.c_str()) == 0; }

std::uint64_t read_size_limit() {
  const std::string text = variable("WARPSAN_CACHE_SIZE");
  if (text.empty()) return kDefaultSizeLimit;
  std::uint32_t number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  const std::string_view unit(rest, end);
  if (error != std::errc{} || !is_one_of(unit, {"", "K", "M", "G"})) {
    throw Failure(exit_status::kUsage,
                  fmt::format("WARPSAN_CACHE_SIZE must be a size such as 500M or 2G, not '{}'", text));
  }
  return std::uint64_t{number} << (unit.empty() ? 0 : 10 * (std::string_view("KMG").find(unit) + 1));
}

bool can_hold_programs(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  struct statvfs volume{};
  return access(folder.c_str(), W_OK | X_OK) == 0 && statvfs(folder.c_str(), &volume) == 0 &&
         (volume.f_flag & ST_NOEXEC) == 0;
}

// The user may keep other files in the cache's folder, and those must never be evicted.
bool is_cache_file(const fs::path& path) {
  return path.stem().string().size() == kDigestLength && is_one_of(path.extension().string(), {".entry", ".data"});
}

}  // namespace

std::string version_of(const fs::path& tool) {
  struct stat file{};
  return stat(tool.c_str(), &file) == 0 ? fmt::format("{} {}", file.st_size, nanoseconds(file.st_mtim)) : "";
}

Cache::Cache() : size_limit_(read_size_limit()), folder_(installation::cache_folder()) {
  if (size_limit_ == 0 || folder_.empty() || !can_hold_programs(folder_ / "work")) folder_.clear();
  try {
    work_.emplace(is_enabled() ? folder_ / "work" : fs::temp_directory_path());
  } catch (const Failure&) {
    if (!is_enabled()) throw;
    give_up_on_full_disk();
  }
}

void Cache::give_up_on_full_disk() {
  std::call_once(overflow_made_, [this] {
    show(note_line("warpsan", fmt::format("the cache's disk is full, so this build is not cached; free some space in "
                                          "'{}', or set WARPSAN_CACHE_DIR",
                                          folder_.string())));
    overflow_.emplace(fs::temp_directory_path());
    is_full_ = true;
  });
}

Cache::~Cache() {
  if (has_grown_) trim();
}

fs::path Cache::scratch(const std::string& name) {
  const std::string number = std::to_string(scratch_count_++);
  if (is_enabled()) {
    if (mkdir((work_->path() / number).c_str(), ACCESSPERMS) == 0) return work_->path() / number / name;
    if (errno == ENOSPC || errno == EDQUOT) give_up_on_full_disk();
  }
  const fs::path folder = (is_full_ ? overflow_ : work_)->path() / number;
  fs::create_directory(folder);
  return folder / name;
}

fs::path Cache::scratch_copy(const fs::path& file, const std::string& name) {
  fs::path copy = scratch(name);
  std::error_code error;
  if (is_enabled() && !fs::copy_file(file, copy, error)) {
    give_up_on_full_disk();
    copy = scratch(name);
  }
  if (!is_present(copy)) fs::copy_file(file, copy);
  return copy;
}

std::optional<Artifact> Cache::find(const Words& key, const std::string& name) {
  if (!is_enabled()) return std::nullopt;
  const fs::path entry = folder_ / entry_name(key);
  const Words fields = unpack(try_read_file(entry).value_or(""));
  if (fields.size() <= kHeadingFields || fields.front() != kEntryFormat ||
      fields.back() != digest_of(pack({fields.begin(), fields.end() - 1}))) {
    return std::nullopt;
  }
  Artifact artifact;
  artifact.digest = fields[1];
  artifact.messages = fields[2];
  for (std::size_t i = kHeadingFields; i + kInputFields < fields.size(); i += kInputFields) {
    const std::string& path = fields[i];
    const std::string& stamp = fields[i + 1];
    // A checkout or a restored CI cache changes stamps and leaves content as it was.
    if (stamp_of(path) != stamp && (stamp.empty() || digest_of_file(path) != fields[i + 2])) return std::nullopt;
    (stamp.empty() ? artifact.paths_absent : artifact.files_read).push_back(path);
  }
  artifact.path = scratch(name);
  const fs::path data = folder_ / (artifact.digest + ".data");
  if (!share(data, artifact.path)) return std::nullopt;
  if (digest_of_file(artifact.path) != artifact.digest) {
    unlink(data.c_str());
    return std::nullopt;
  }
  mark_used(entry);
  mark_used(data);
  return artifact;
}

Artifact Cache::find_or_make(const Words& key, const std::string& name, const std::function<void(Artifact&)>& step) {
  if (auto found = find(key, name)) return std::move(*found);
  const std::int64_t started = now();
  Artifact artifact;
  const bool in_cache = is_enabled();
  artifact.path = scratch(name);
  try {
    step(artifact);
  } catch (const DiskFull&) {
    if (!in_cache) throw;
    std::error_code ignored;
    fs::remove(artifact.path, ignored);
    give_up_on_full_disk();
    return find_or_make(key, name, step);
  }
  // Inputs in the work folder are temporary files. The key already holds their digests, so the entry leaves them out.
  std::erase_if(artifact.files_read, [this](const std::string& path) {
    return (work_ && path.starts_with(work_->path().native())) ||
           (is_full_ && path.starts_with(overflow_->path().native()));
  });
  artifact.digest = digest_of_file(artifact.path);
  if (is_enabled() && artifact.reusable) store(key, artifact, started);
  return artifact;
}

void Cache::store(const Words& key, const Artifact& artifact, std::int64_t started) {
  Words fields = {std::string(kEntryFormat), artifact.digest, artifact.messages};
  for (const std::string& path : artifact.files_read) {
    const std::string digest = digest_of_file(path);
    struct stat file{};
    // If it changed while the step ran, nobody knows which version was read.
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode) || nanoseconds(file.st_ctim) > started) return;
    append(fields, {path, stamp_from(file), digest});
  }
  for (const std::string& path : artifact.paths_absent) append(fields, {path, "", ""});
  fields.push_back(digest_of(pack(fields)));

  has_grown_ = true;
  const fs::path link = scratch("data");
  std::error_code error;
  if (!share(artifact.path, link)) return;
  fs::rename(link, folder_ / (artifact.digest + ".data"), error);
  try {
    const fs::path draft = scratch("entry");
    write_file(draft, pack(fields));
    fs::rename(draft, folder_ / entry_name(key), error);
  } catch (const warpsan::UsageError& full_disk) {
    show(note_line("warpsan", fmt::format("not cached: {}", full_disk.what())));
  }
}

// Drops what was used longest ago. An entry whose data has gone is an ordinary miss.
void Cache::trim() const {
  struct File {
    std::int64_t used;
    std::uint64_t size;
    fs::path path;
  };
  std::vector<File> files;
  std::uint64_t total = 0;
  std::error_code error;
  struct stat file{};
  for (fs::directory_iterator each(folder_, error), end; each != end; each.increment(error)) {
    if (!is_cache_file(each->path()) || stat(each->path().c_str(), &file) != 0) continue;
    files.push_back({nanoseconds(file.st_mtim), static_cast<std::uint64_t>(file.st_size), each->path()});
    total += file.st_size;
  }
  std::ranges::sort(files, {}, &File::used);
  for (const File& oldest : files) {
    if (total <= size_limit_) break;
    fs::remove(oldest.path, error);
    total -= oldest.size;
  }

  // A process that was killed outright has left its work folder behind.
  for (fs::directory_iterator each(folder_ / "work", error), end; each != end; each.increment(error)) {
    if (each->path().filename().string().starts_with("warpsan-") && stat(each->path().c_str(), &file) == 0 &&
        now() - nanoseconds(file.st_mtim) > kAbandonedAfter) {
      fs::remove_all(each->path(), error);
    }
  }
}

}  // namespace warpsan::driver
