// The forms that a report takes. Each is rendered from the same data, so they agree.
#pragma once

#include <string>
#include <string_view>

#include "detectors/report/outcome.h"

namespace warpsan::report {

inline constexpr int kJsonVersion = 1;

struct TextStyle {
  std::string directory;  // paths below it are shown from it
  bool color = false;
  unsigned width = 120;
  unsigned max_findings = 0;  // 0: all
};

std::string to_text(const Finding& finding, const TextStyle& style);
// Why the process did not reach its end; empty if it did.
std::string to_text(const Process& process, const TextStyle& style);
std::string to_text(const Outcome& outcome, const TextStyle& style);

std::string to_json(const Outcome& outcome, const std::string& directory);
// These throw UsageError if the report is damaged or newer than this build. `origin` names it in the message.
Outcome parse_json(std::string_view text, const std::string& origin);
Outcome load_json(const std::string& path);

// An empty `source_root` stands for the git checkout that holds the sources, or else `directory`.
std::string to_sarif(const Outcome& outcome, const std::string& directory, const std::string& source_root);

std::string to_junit(const Outcome& outcome, const std::string& directory);

}  // namespace warpsan::report
