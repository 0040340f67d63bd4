#include "detectors/report/suppression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "detectors/report/names.h"
#include "detectors/report/sources.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "emu/support/usage_error.h"

namespace warpsan::report {
namespace {

using Pattern = const std::string&;

template <typename Test>
bool any_frame(const Finding& finding, Test test) {
  return std::ranges::any_of(guilty_locations(finding), [&](const Location* location) {
    return std::ranges::any_of(user_frames(*location), test);
  });
}

bool has_kind(Pattern pattern, const Finding& finding) {
  return matches_pattern(lower_case(pattern), name_of(finding.kind));
}

bool in_kernel(Pattern pattern, const Finding& finding) { return matches_kernel(pattern, finding.kernel); }

bool in_file(Pattern pattern, const Finding& finding) {
  return any_frame(finding, [&](const StackFrame& frame) {
    return matches_path(pattern, frame.file) || matches_path(pattern, fmt::format("{}:{}", frame.file, frame.line));
  });
}

bool in_function(Pattern pattern, const Finding& finding) {
  return any_frame(finding, [&](const StackFrame& frame) { return matches_kernel(pattern, frame.function); });
}

bool on_variable(Pattern pattern, const Finding& finding) {
  const auto variable = finding.details.find("variable");
  return variable != finding.details.end() && matches_pattern(pattern, variable->second);
}

bool has_fingerprint(Pattern pattern, const Finding& finding) { return lower_case(pattern) == finding.fingerprint; }

bool anywhere(Pattern pattern, const Finding& finding) {
  return in_kernel(pattern, finding) || in_function(pattern, finding) || in_file(pattern, finding);
}

struct Key {
  std::string_view name;
  bool (*holds)(Pattern, const Finding&);
};

constexpr auto kKeys = std::to_array<Key>({{"kind", has_kind},
                                           {"kernel", in_kernel},
                                           {"file", in_file},
                                           {"function", in_function},
                                           {"variable", on_variable},
                                           {"fingerprint", has_fingerprint}});

bool starts_with_key(std::string_view text) {
  const std::size_t separator = text.find_first_of("=:");
  return separator != std::string_view::npos &&
         std::ranges::count(kKeys, lower_case(trim(text.substr(0, separator))), &Key::name) != 0;
}

// A no-break space parts two conditions where a key follows it. Elsewhere it may be part of a file's name.
std::vector<std::string> conditions_in(std::string_view line) {
  std::vector<std::string> conditions;
  for (const std::string& word : split_words(line)) {
    std::string_view rest = word;
    for (std::size_t space = rest.find(kNoBreakSpace, 1); space != std::string_view::npos;
         space = rest.find(kNoBreakSpace, space + 1)) {
      if (!starts_with_key(rest.substr(space))) continue;
      conditions.emplace_back(rest.substr(0, space));
      rest = trim(rest.substr(space));
      space = 0;
    }
    conditions.emplace_back(rest);
  }
  return conditions;
}

}  // namespace

void Suppression::add_condition(const std::string& word) {
  const auto add = [this](auto holds, const std::string& pattern) {
    if (pattern.empty()) throw UsageError("a pattern is missing");
    if (holds == has_kind && pattern != "*") kind_named(pattern);
    conditions_.push_back({holds, pattern});
  };
  const std::size_t separator = word.find_first_of("=:");
  const std::string name = word.substr(0, separator);
  const auto* key = std::ranges::find(kKeys, lower_case(name), &Key::name);
  if (separator != std::string::npos && key != kKeys.end()) {
    add(key->holds, word.substr(separator + 1));
  } else if (conditions_.empty() && (separator == std::string::npos || word[separator] == ':')) {
    add(has_kind, name);
    if (separator != std::string::npos) add(anywhere, word.substr(separator + 1));
  } else {
    throw UsageError(
        fmt::format("expected kind=, kernel=, file=, function=, variable= or fingerprint=, not '{}'", word));
  }
}

std::vector<Suppression> Suppression::load(const std::string& path) {
  const std::string text = read_file(path);
  std::vector<Suppression> suppressions;
  unsigned number = 0;
  for (const std::string_view line : split_lines(text)) {
    Suppression suppression;
    suppression.rule_.origin = fmt::format("{}:{}", display_path(path, working_directory()), ++number);
    try {
      for (const std::string& word : conditions_in(line)) {
        suppression.add_condition(word);
        suppression.rule_.text += (suppression.rule_.text.empty() ? "" : " ") + quote_word(word);
      }
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", suppression.rule_.origin, error.what()));
    }
    if (!suppression.conditions_.empty()) suppressions.push_back(std::move(suppression));
  }
  return suppressions;
}

bool Suppression::matches(const Finding& finding) const {
  return std::ranges::all_of(conditions_,
                             [&](const Condition& condition) { return condition.holds(condition.pattern, finding); });
}

}  // namespace warpsan::report
