// How the command gives up: with one of the documented exit statuses and a line that names the cause.
#pragma once

#include <stdexcept>
#include <string>

#include "emu/abi/exit_status.h"
#include "emu/support/usage_error.h"

namespace warpsan {

class Failure : public std::runtime_error {
 public:
  // `message` is empty when the cause has been printed already.
  explicit Failure(int status, const std::string& message = {}) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

[[noreturn]] inline void refuse(const std::string& message) { throw Failure(exit_status::kUsage, message); }

}  // namespace warpsan
