// Everything that a report says, about one process or several.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "detectors/report/finding.h"

namespace warpsan::report {

// The reason of a process that --halt-on-error stopped.
inline constexpr const char* kHaltedOnError = "at its first error (--halt-on-error)";

struct Process {
  enum class End : std::uint8_t {
    exit,
    signal,       // a crash, an abort or an interruption
    finding,      // such as a deadlock
    unsupported,  // it needs something that warpsan lacks
    internal,     // a fault in warpsan
    unfinished,   // it left no final report: it was killed, or still runs
    unstarted,    // it could not be built or started; `status` says how that fails
    stopped,      // early, as --stop-after or --halt-on-error asked
  };

  std::string program;
  std::uint64_t id = 0;
  std::uint64_t seed = 0;
  End end = End::exit;
  int status = 0;  // the program's own; 128 plus the number of a signal
  std::string reason;
  Location where;
};

inline constexpr auto kCoverageFields = std::to_array<std::pair<const char*, std::uint64_t Coverage::*>>({
    {"launches", &Coverage::launches},
    {"threads", &Coverage::threads},
    {"thrust_calls", &Coverage::thrust_calls},
    {"copies", &Coverage::copies},
    {"skipped_launches", &Coverage::skipped_launches},
    {"library_calls", &Coverage::library_calls},
});

struct SuppressionRule {
  std::string origin;  // "file:line"
  std::string text;
};

// A suppressed finding has the text of the rule that hid it under this key of its details.
inline constexpr const char* kSuppressedBy = "suppressed_by";

struct Outcome {
  std::vector<Finding> findings;
  std::vector<Finding> suppressed;
  std::vector<Finding> baselined;
  std::vector<SuppressionRule> rules;
  std::set<Kind> omitted_checks;
  Coverage coverage;
  std::vector<Process> processes;
  std::uint64_t expected = 0;             // findings that tests asked for
  std::uint64_t shown_and_withdrawn = 0;  // as in Report; it is not saved
  bool must_check_something = false;
  AccessPatterns access_patterns;

  [[nodiscard]] std::uint64_t count(Severity severity) const;
  [[nodiscard]] std::uint64_t hidden_by(const SuppressionRule& rule) const;
  [[nodiscard]] bool checked_something() const {
    return coverage.launches + coverage.thrust_calls + coverage.library_calls > 0;
  }
  [[nodiscard]] bool fails_as_unchecked() const { return must_check_something && !checked_something(); }
  // Whether every process ran to its end.
  [[nodiscard]] bool complete() const;
  // The status that replaces the program's own, if any does.
  [[nodiscard]] std::optional<int> failure_status() const;
  // The status for a command that speaks for all the processes, when failure_status() gives none. It is 0 only if each
  // ran to its end, or as far as --stop-after asked.
  [[nodiscard]] int status_of_endings() const;
};

// Adds another run's outcome. A finding that both have is kept once, with the first one's seed and the counts added.
void merge(Outcome& into, const Outcome& other);

// Adds `rule` unless one with the same text is there.
void add_rule(Outcome& outcome, const SuppressionRule& rule);

}  // namespace warpsan::report
