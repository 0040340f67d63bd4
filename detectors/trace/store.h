// The file under a recording. It is committed often, so that a trace whose program is killed still opens.
#pragma once

#include <cstdint>
#include <string>

#include "detectors/trace/database.h"

namespace warpsan::trace {

class Store {
 public:
  // Replaces any file at `path`.
  Store(const std::string& path, std::uint64_t limit_bytes);

  [[nodiscard]] const Database& database() const { return database_; }

  void set(const char* key, const Value& value) { set_.run(key, value); }
  void commit();

  // Whether one more event or operation may be added. Each refusal is counted in the trace.
  bool admit_event() { return admit(dropped_events_); }
  bool admit_operation() { return admit(dropped_operations_); }
  [[nodiscard]] bool is_full() const { return full_; }

 private:
  bool admit(std::int64_t& refusals);

  Database database_;
  Statement set_, size_;
  std::uint64_t limit_bytes_;
  std::uint64_t rows_ = 0;
  std::int64_t dropped_events_ = 0, dropped_operations_ = 0;
  std::int64_t committed_drops_ = 0;
  bool full_ = false;
};

}  // namespace warpsan::trace
