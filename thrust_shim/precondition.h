#pragma once

#include <fmt/core.h>
#include <warpsan/thrust/runtime.h>

#include <string>
#include <string_view>

namespace warpsan::thrust_shim {

inline const char* name_of(const Algorithm& algorithm, Role role) {
  return algorithm.contract.roles[static_cast<unsigned>(role)].name;
}

// Reports that `part` of the call `fault`s, although the algorithm requires `requirement`.
inline void report_precondition(const Algorithm& algorithm, Role part, std::string_view fault,
                                std::string_view requirement, const std::string& witness, const char* hint) {
  const char* name = algorithm.contract.algorithm;
  __warpsan_call_precondition(fmt::format("{} of {} {}", name_of(algorithm, part), name, fault).c_str(),
                              fmt::format("{} requires {}.", name, requirement).c_str(), witness.c_str(), hint);
}

}  // namespace warpsan::thrust_shim
