// The options of a checked process. option_table.h says how they are spelled and where they come from.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "detectors/report/publisher.h"
#include "detectors/trace/options.h"
#include "emu/core/device/device.h"

namespace warpsan::session {

// When to end a run that would go on. 0 sets no limit.
struct StopAfter {
  double seconds = 0;
  std::uint64_t launches = 0;  // and Thrust calls
};

struct Options {
  std::uint64_t seed = 0;
  unsigned jobs = 0;           // 0: one worker per core
  double timeout_seconds = 0;  // for one launch; 0: none
  emu::Mechanism mechanism = emu::Mechanism::automatic;
  std::set<report::Kind> optional_checks;  // those that are on
  bool same_value_warnings = false;        // two unordered writes of one value are only a warning
  bool whole_warp_warnings = false;        // a barrier divergence between whole warps is only a warning
  bool access_patterns = false;
  bool halt_on_error = false;
  StopAfter stop_after;
  bool stats = false;
  bool progress = true;  // on a terminal
  bool debugger = false;
  std::uint64_t collect_every = 0;  // operations; 0: only when a collection is needed
  bool tight_limits = false;
  std::string log_level = "off";
  report::OutputOptions output;
  report::PolicyOptions policy;
  trace::TraceOptions trace;

  // Whether they ask for something that only code built with -G can give.
  [[nodiscard]] bool needs_device_debug() const {
    return !trace.file.empty() || access_patterns || optional_checks.contains(report::Kind::nan);
  }

  // Throws UsageError if a file that the options name cannot be read or written.
  [[nodiscard]] report::Publisher publisher() const { return {output, policy, trace.file}; }
};

}  // namespace warpsan::session
