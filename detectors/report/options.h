// The options of a checked process.
#pragma once

#include <cstdint>

namespace warpsan::report {

struct Options {
  std::uint64_t seed = 0;
  unsigned jobs = 0;           // 0: one worker per core
  double timeout_seconds = 0;  // for one launch; 0: none
  bool leaks = false;
  bool same_value_warnings = false;  // two unordered writes of one value are only a warning
  bool stats = false;
  bool progress = true;  // on a terminal
};

}  // namespace warpsan::report
