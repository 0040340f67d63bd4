// The spelling of kinds, severities and roles in options and in every report format.
#pragma once

#include <array>
#include <string_view>

#include "detectors/report/finding.h"

namespace warpsan::report {

struct KindInfo {
  Kind kind;
  std::string_view name;
  std::string_view summary;
  bool optional = false;  // looked for only on request
};

// In the order of the enumeration.
inline constexpr std::array kKinds = std::to_array<KindInfo>({
#define WARPSAN_KIND(enumerator, name, summary) {Kind::enumerator, name, summary},
#define WARPSAN_OPTIONAL_CHECK(enumerator, name, summary, option, help) {Kind::enumerator, name, summary, true},
#include "detectors/report/kinds.def"
});

std::string_view name_of(Kind kind);
std::string_view name_of(Severity severity);
std::string_view name_of(Role role);

// Throws UsageError, listing the kinds, if there is none of that name.
Kind kind_named(std::string_view name);
// Throws UsageError if there is none of that name.
Role role_named(std::string_view name);

}  // namespace warpsan::report
