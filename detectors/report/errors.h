#pragma once

#include <stdexcept>

namespace warpsan::report {

inline constexpr int usage_status = 64;
inline constexpr int findings_status = 66;
inline constexpr int unsupported_status = 69;
inline constexpr int internal_status = 70;

// Something the user gave cannot be used. The message is one line that names it, and the status is `usage_status`.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpsan::report
