// A thin owner of an SQLite connection and its statements. Failures throw DatabaseError.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace warpsan::trace {

class DatabaseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

class Statement {
 public:
  // Starts afresh with these parameters.
  template <typename... Parameters>
  Statement& with(const Parameters&... parameters) {
    reset();
    [[maybe_unused]] int index = 0;
    (bind(++index, parameters), ...);
    return *this;
  }

  template <typename... Parameters>
  void run(const Parameters&... parameters) {
    with(parameters...).next();
  }

  // Moves to the next row, if there is one.
  bool next();

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  // A number as it is best read; empty for NULL.
  [[nodiscard]] std::string text(int column) const;

 private:
  friend class Database;
  struct Finalise {
    void operator()(sqlite3_stmt* statement) const;
  };

  explicit Statement(sqlite3_stmt* statement) : statement_(statement) {}
  void reset();
  void bind(int index, const Value& value);
  void bind(int index, const std::string& text) { bind(index, std::string_view(text)); }
  void bind(int index, const char* text) { bind(index, std::string_view(text)); }
  void bind(int index, std::string_view text);
  template <std::integral Number>
  void bind(int index, Number number) {
    bind(index, Value(static_cast<std::int64_t>(number)));
  }
  template <typename Inner>
  void bind(int index, const std::optional<Inner>& maybe) {
    maybe ? bind(index, *maybe) : bind(index, Value());
  }

  std::unique_ptr<sqlite3_stmt, Finalise> statement_;
};

class Database {
 public:
  enum class Mode : std::uint8_t { read, create };

  Database(const std::string& path, Mode mode);

  void execute(const std::string& statements);
  [[nodiscard]] Statement prepare(std::string_view statement) const;

  template <typename... Parameters>
  [[nodiscard]] Statement query(std::string_view statement, const Parameters&... parameters) const {
    return std::move(prepare(statement).with(parameters...));
  }

  // The first column of the first row; 0 if there is none.
  template <typename... Parameters>
  [[nodiscard]] std::int64_t number(std::string_view statement, const Parameters&... parameters) const {
    Statement rows = query(statement, parameters...);
    return rows.next() ? rows.integer(0) : 0;
  }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace warpsan::trace
