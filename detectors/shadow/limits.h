// The sizes at which the logs of shadow memory are shortened or given up. No verdict depends on them.
#pragma once

#include <cstddef>

#include "detectors/shadow/usage.h"

namespace warpsan::detect {

struct ShadowLimits {
  // In bytes, for the two lists of a ReadLog. A short one just grows. It takes long to find what a run covers.
  std::size_t short_scattered_list = std::size_t{256} << 10, short_run_list = std::size_t{4} << 20;
  std::size_t longest_list = std::size_t{64} << 20;
  // Only a list that is this many times longer than its object is sure to be mostly redundant.
  std::size_t redundancy = 4;
  // What all ReadLogs may leave between launches.
  std::size_t most_log_bytes = std::size_t{64} << 20, most_logs = 16384;

  // In entries. A filter's log that is still longer than the second when it has been shortened is given up.
  std::size_t short_filter_log = 1 << 14, longest_filter_log = 1 << 18;
  Usage::Time filter_time = Usage::kTimeLimit;
};

// For --tight-limits, with which small programs reach them all.
constexpr ShadowLimits kTightLimits{.short_scattered_list = 1,
                                    .short_run_list = 1,
                                    .longest_list = 2048,
                                    .redundancy = 0,
                                    .most_logs = 2,
                                    .short_filter_log = 4,
                                    .longest_filter_log = 24,
                                    .filter_time = 8};

// It is set before the first operation.
inline constinit ShadowLimits shadow_limits;

}  // namespace warpsan::detect
