#pragma once

#include <stdexcept>

namespace warpsan {

// Something the user gave cannot be used. The message is one line that names it.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpsan
