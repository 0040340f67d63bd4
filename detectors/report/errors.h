#pragma once

#include <stdexcept>

namespace warpsan::report {

inline constexpr int kUsageStatus = 64;
inline constexpr int kFindingsStatus = 66;
inline constexpr int kUnsupportedStatus = 69;
inline constexpr int kInternalStatus = 70;

// Something the user gave cannot be used. The message is one line that names it, and the status is `kUsageStatus`.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpsan::report
