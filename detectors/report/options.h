// The options of a checked process. option_table.h says how they are spelled and where they come from.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "detectors/report/finding.h"

namespace warpsan::report {

enum class Color : std::uint8_t { automatic, always, never };

// Paths are absolute, so that a program may change its directory. An empty one asks for no file.
struct OutputOptions {
  std::string text;  // instead of standard error
  std::string json;
  std::string sarif;
  std::string junit;
  std::string report_dir;
  std::string source_root;
  Color color = Color::automatic;
  unsigned max_findings = 20;  // in the text report; 0: all
  bool quiet = false;
  bool always_summary = false;
};

// Which findings count.
struct PolicyOptions {
  std::set<Kind> omitted_checks;
  std::vector<std::string> kernels;  // patterns; empty: all
  std::vector<std::string> suppressions;
  std::string baseline;
  bool warnings_as_errors = false;
  bool fail_if_unchecked = false;
};

struct Span {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  [[nodiscard]] bool contains(std::uint64_t value) const { return first <= value && value <= last; }
};

struct LineFilter {
  std::string file;  // a pattern; empty: any
  Span lines;
};

// An empty filter admits everything.
struct TraceOptions {
  std::string file;
  std::vector<std::string> kernels;
  std::vector<Span> blocks;
  std::vector<Span> warps;
  std::vector<LineFilter> lines;
  std::vector<std::string> variables;
  std::uint64_t limit_bytes = std::uint64_t{256} << 20U;
};

struct Options {
  std::uint64_t seed = 0;
  unsigned jobs = 0;           // 0: one worker per core
  double timeout_seconds = 0;  // for one launch; 0: none
  bool leaks = false;
  bool same_value_warnings = false;  // two unordered writes of one value are only a warning
  bool stats = false;
  bool progress = true;  // on a terminal
  bool debugger = false;
  std::string log_level = "off";
  OutputOptions output;
  PolicyOptions policy;
  TraceOptions trace;
};

}  // namespace warpsan::report
