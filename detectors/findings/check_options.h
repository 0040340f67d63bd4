// The options that change what the detectors look for. The session sets them before anything runs.
#pragma once

#include <string_view>

namespace warpsan::detect {

struct CheckOptions {
  bool same_value_warnings = false;  // two unordered writes of one value are only a warning
  bool whole_warp_warnings = false;  // so is a barrier divergence in which no warp is split
  // Whether findings are wanted in the kernel or Thrust algorithm of this name.
  bool (*selects_kernel)(std::string_view name) = nullptr;
};

inline constinit CheckOptions check_options;

}  // namespace warpsan::detect
