#include "detectors/trace/store.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "detectors/trace/schema.h"
#include "emu/support/files.h"

namespace warpsan::trace {
namespace {

constexpr std::uint64_t kRowsPerLook = 128;
constexpr std::uint64_t kRowsPerCommit = 32768;

Database create(const std::string& path) {
  if (is_stream(path)) throw DatabaseError("a trace must be an ordinary file");
  std::error_code ignored;
  std::filesystem::remove(path + "-journal", ignored);
  write_file(path, "");
  Database database(path, Database::Mode::create);
  // Nothing reaches the file between commits, so it is whole at almost any moment, even without its journal.
  database.execute(fmt::format(R"(PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; PRAGMA busy_timeout = 60000;
                                  BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {}; {})",
                               kApplicationId, kSchemaVersion, kSchema));
  return database;
}

}  // namespace

Store::Store(const std::string& path, std::uint64_t limit_bytes)
    : database_(create(path)),
      set_(database_.prepare("INSERT OR REPLACE INTO run VALUES (?, ?)")),
      size_(database_.prepare("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")),
      limit_bytes_(limit_bytes) {}

void Store::commit() {
  if (std::exchange(committed_drops_, dropped_events_ + dropped_operations_) != dropped_events_ + dropped_operations_) {
    set("dropped_events", dropped_events_);
    set("dropped_operations", dropped_operations_);
  }
  database_.execute("COMMIT; BEGIN");
}

bool Store::admit(std::int64_t& refusals) {
  if (!full_ && rows_ % kRowsPerLook == 0) {
    size_.run();
    full_ = static_cast<std::uint64_t>(size_.integer(0)) >= limit_bytes_;
    size_.next();
  }
  if (full_) ++refusals;
  if (++rows_ % kRowsPerCommit == 0) commit();
  return !full_;
}

}  // namespace warpsan::trace
