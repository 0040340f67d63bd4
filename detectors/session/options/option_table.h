// Every option of a run, spelled once for the command line, WARPSAN_OPTIONS and the configuration file.
// All functions here throw UsageError on bad input.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detectors/session/options/options.h"
#include "emu/support/usage_error.h"

namespace warpsan::session {

inline constexpr const char* kOptionsVariable = "WARPSAN_OPTIONS";
inline constexpr const char* kConfigurationFileName = "warpsan.conf";

struct OptionInfo {
  std::string_view name;        // without dashes
  std::string_view value_name;  // empty for a flag; "FILE" and "DIR" are paths
  std::string_view group;       // "Schedule", "Checks", "Reports", "Trace" or "Other"
  std::string_view help;
  void (*apply)(Options&, const std::string& value);
  bool repeatable = false;  // each use adds to the earlier ones; otherwise the last wins

  [[nodiscard]] bool is_flag() const { return value_name.empty(); }
  [[nodiscard]] bool is_path() const { return value_name == "FILE" || value_name == "DIR"; }
};

std::span<const OptionInfo> option_table();

// Null if there is none.
const OptionInfo* find_option(std::string_view name);

// One use of an option. A flag's value is empty (on), or a word such as "true" or "0".
struct Setting {
  std::string name;
  std::string value;

  bool operator==(const Setting&) const = default;
};

// Relative paths are taken from `folder`, or from the working directory if that is empty.
void apply_setting(Options& options, const Setting& setting, const std::string& folder = {});

// Checks the name and the form of the value. It opens no file.
void validate(const Setting& setting);

// The text of WARPSAN_OPTIONS. Later settings win, so a command may append its own to the user's, after a space.
std::string encode_options(const std::vector<Setting>& settings);
std::vector<Setting> parse_options(std::string_view text);

// The configuration file, then WARPSAN_OPTIONS, then `overrides`.
Options load_options(const std::vector<Setting>& overrides = {});

std::uint64_t parse_number(std::string_view text, std::uint64_t most = UINT64_MAX);
// "3" or "0-7".
trace::Span parse_span(std::string_view text);

}  // namespace warpsan::session
