#include "detectors/report/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "emu/support/usage_error.h"

namespace warpsan::report {

static_assert(std::ranges::all_of(kKinds, [](const KindInfo& info) {
  return kKinds.at(static_cast<std::size_t>(info.kind)).name == info.name;
}));

std::string_view name_of(Kind kind) { return kKinds.at(static_cast<std::size_t>(kind)).name; }

std::string_view name_of(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

Kind kind_named(std::string_view name) {
  std::string known;
  for (const KindInfo& info : kKinds) {
    if (info.name == name) return info.kind;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", info.name);
  }
  throw UsageError(fmt::format("there is no check called '{}'; the checks are {}", name, known));
}

}  // namespace warpsan::report
