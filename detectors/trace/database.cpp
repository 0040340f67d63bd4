#include "detectors/trace/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace warpsan::trace {
namespace {

void check(int result, sqlite3* connection) {
  if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE) {
    throw DatabaseError(sqlite3_errmsg(connection));
  }
}

}  // namespace

void Statement::Finalise::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

void Statement::reset() { sqlite3_reset(statement_.get()); }

void Statement::bind(int index, const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    sqlite3_bind_int64(statement_.get(), index, *integer);
  } else if (const auto* real = std::get_if<double>(&value)) {
    sqlite3_bind_double(statement_.get(), index, *real);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    bind(index, *text);
  } else {
    sqlite3_bind_null(statement_.get(), index);
  }
}

void Statement::bind(int index, std::string_view text) {
  sqlite3_bind_text64(statement_.get(), index, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT,
                      SQLITE_UTF8);
}

bool Statement::next() {
  const int result = sqlite3_step(statement_.get());
  check(result, sqlite3_db_handle(statement_.get()));
  return result == SQLITE_ROW;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string Statement::text(int column) const {
  switch (sqlite3_column_type(statement_.get(), column)) {
    case SQLITE_NULL: return {};
    case SQLITE_FLOAT: return fmt::format("{}", sqlite3_column_double(statement_.get(), column));
    default: break;
  }
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Database::Database(const std::string& path, Mode mode) {
  // A reader asks for write access, and does without if it is refused, only so that SQLite can undo a transaction that
  // a crash cut short.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (mode == Mode::create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(path.c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  check(result, connection);
  if (mode == Mode::read) execute("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF; PRAGMA busy_timeout = 5000");
}

void Database::execute(const std::string& statements) {
  check(sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr), connection_.get());
}

Statement Database::prepare(std::string_view statement) const {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), statement.data(), static_cast<int>(statement.size()), &prepared, nullptr),
        connection_.get());
  return Statement(prepared);
}

}  // namespace warpsan::trace
