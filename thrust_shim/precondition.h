#pragma once

#include <fmt/core.h>
#include <warpsan/thrust/runtime.h>

#include <string>
#include <string_view>

#include "detectors/contracts/preconditions.h"

namespace warpsan::thrust_shim {

inline const char* name_of(const Algorithm& algorithm, Role role) {
  return algorithm.contract.roles[static_cast<unsigned>(role)].name;
}

// Reports that `part` of the call `fault`s, although the algorithm requires `requirement`.
inline void report_precondition(const Algorithm& algorithm, Role part, std::string_view fault,
                                std::string_view requirement, const std::string& witness, const char* hint) {
  const char* name = algorithm.contract.algorithm;
  const bool is_implied = part == Role::combiner && (algorithm.terms & kImplied) != 0;
  detect::report_broken_precondition(
      algorithm.contract,
      {.message = fmt::format("{} of {} {}", name_of(algorithm, part), name, fault),
       .rule = is_implied ? fmt::format("{} needs {}, though its documents only imply that.", name, requirement)
                          : fmt::format("{} requires {}.", name, requirement),
       .witness = witness,
       .hint = hint,
       .severity = is_implied ? report::Severity::warning : report::Severity::error});
}

}  // namespace warpsan::thrust_shim
