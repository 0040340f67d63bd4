#include "detectors/report/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "emu/support/strings.h"
#include "emu/support/usage_error.h"

namespace warpsan::report {
namespace {

constexpr std::array kRoleNames = std::to_array<std::pair<Role, std::string_view>>({
    {Role::none, ""},
    {Role::read, "read"},
    {Role::write, "write"},
    {Role::atomic, "atomic"},
    {Role::call, "call"},
    {Role::barrier, "barrier"},
    {Role::wait, "wait"},
    {Role::shuffle, "shuffle"},
    {Role::use, "use"},
    {Role::failure, "failure"},
    {Role::leak, "leak"},
    {Role::launch, "launch"},
    {Role::declaration, "declaration"},
    {Role::allocation, "allocation"},
    {Role::copy, "copy"},
    {Role::free, "free"},
});
static_assert(kRoleNames.size() == static_cast<std::size_t>(Role::free) + 1);

}  // namespace

std::string_view name_of(Kind kind) { return kKinds.at(static_cast<std::size_t>(kind)).name; }

std::string_view name_of(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string_view name_of(Role role) {
  return std::ranges::find(kRoleNames, role, &std::pair<Role, std::string_view>::first)->second;
}

Role role_named(std::string_view name) {
  for (const auto& [role, spelling] : kRoleNames) {
    if (spelling == name) return role;
  }
  throw UsageError(fmt::format("'{}' is not a role that a location can have", name));
}

Kind kind_named(std::string_view name) {
  std::string known;
  for (const KindInfo& info : kKinds) {
    if (info.name == lower_case(name)) return info.kind;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", info.name);
  }
  throw UsageError(fmt::format("there is no check called '{}'; the checks are {}", name, known));
}

}  // namespace warpsan::report
