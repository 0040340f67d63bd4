// The options that decide what a report holds and where it goes.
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

}  // namespace warpsan::report
