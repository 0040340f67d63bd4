// A finding is data: detectors fill these structs, and every output format is rendered from them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpsan::report {

enum class Kind : std::uint8_t {
  race,
  out_of_bounds,
  use_after_free,
  invalid_free,
  misaligned,
  invalid_pointer,
  uninitialized_read,
  barrier_divergence,
  warp_mask,
  deadlock,
  precondition,
  assertion,
  trap,
  stack_overflow,
  timeout,
  leak,
  api_error,
};

enum class Severity : std::uint8_t { warning, error };

struct StackFrame {
  std::string function;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  bool library = false;  // text reports leave these out
};

struct Location {
  std::string role;  // "read", "write", "atomic", "call", "launch", "declaration", "allocation", "free", "barrier"...
  std::string file;  // the innermost frame in the user's code; empty if unknown
  unsigned line = 0;
  unsigned column = 0;            // in bytes, from 1; 0 if unknown
  std::vector<StackFrame> stack;  // innermost first
  std::string note;               // heads the location; the first location is headed by the finding's message instead
  std::string label;              // stands beside the caret
  bool excerpt = true;            // whether text reports quote the line

  // Filled in from the source file when a report is made, so that a saved report needs no sources.
  std::string source;      // the line, as UTF-8
  unsigned character = 0;  // where in it the expression starts, in code points from 1; 0 if unknown
  unsigned length = 0;     // of the expression, in code points
};

struct Finding {
  Kind kind = Kind::race;
  Severity severity = Severity::error;
  std::string message;
  std::uint64_t count = 1;
  std::vector<Location> locations;
  std::string kernel;  // or the Thrust algorithm; empty for host code
  std::string why;     // these three are plain sentences; a newline starts a new line
  std::string hint;
  std::string seen;
  std::vector<std::vector<std::string>> table;  // the first row is the heading
  std::map<std::string, std::string> details;   // for scripts: "variable", "space", "block"...
  std::uint64_t seed = 0;
  std::string fingerprint;  // filled in when a report is made
};

struct Coverage {
  std::uint64_t launches = 0;  // not counting those inside Thrust calls
  std::uint64_t threads = 0;
  std::uint64_t thrust_calls = 0;
  std::uint64_t copies = 0;
  std::uint64_t skipped_launches = 0;  // run unchecked because of the kernel filter
};

struct Report {
  std::vector<Finding> findings;
  Coverage coverage;
};

}  // namespace warpsan::report
