// A finding is data: detectors fill these structs, and every output format is rendered from them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "detectors/report/access_patterns.h"

namespace warpsan::report {

enum class Kind : std::uint8_t {
#define WARPSAN_KIND(enumerator, name, summary) enumerator,
#include "detectors/report/kinds.def"
};

enum class Severity : std::uint8_t { warning, error };

// The part that a location plays in its finding.
enum class Role : std::uint8_t {
  none,
  // The accesses at fault.
  read,
  write,
  atomic,
  // Other code at fault.
  call,     // of the API, of a library or of a warp primitive
  barrier,  // at which some threads wait, and others do not
  wait,     // where a thread is stuck
  shuffle,  // that made an undefined value
  use,      // of an undefined value
  failure,  // a failed assertion or a trap
  leak,     // the allocation that is never freed
  // Context: these help the reader, and do not say which finding this is.
  launch,
  declaration,
  allocation,
  copy,  // that brought unwritten bytes
  free,
};

constexpr bool is_access(Role role) { return role == Role::read || role == Role::write || role == Role::atomic; }
constexpr bool is_context(Role role) { return role >= Role::launch; }

struct StackFrame {
  std::string function;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  bool library = false;  // text reports leave these out
};

struct Location {
  Role role = Role::none;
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
  std::string fingerprint;             // filled in when a report is made
  std::uint64_t count_when_shown = 0;  // 0 unless it was shown as it was found. Reports do not save this

  // The same fault in other kernels or on other variables; see variants.h. `count` includes theirs.
  std::vector<Finding> variants;
  bool lists_variants = true;  // false if it was saved by a version that did not tell them apart
};

// The details of a race between two kernels have the one that is not `kernel` under this key.
inline constexpr const char* kOtherKernel = "other_kernel";

struct Coverage {
  std::uint64_t launches = 0;  // not counting those inside Thrust calls
  std::uint64_t threads = 0;
  std::uint64_t thrust_calls = 0;
  std::uint64_t copies = 0;
  std::uint64_t skipped_launches = 0;  // run unchecked because of the kernel filter
  std::uint64_t library_calls = 0;     // of CUB, cuBLAS and cuRAND
};

struct Report {
  std::vector<Finding> findings;
  Coverage coverage;
  std::uint64_t shown_and_withdrawn = 0;  // reads of unwritten memory that later proved to be part of a race
  AccessPatterns access_patterns;
};

}  // namespace warpsan::report
