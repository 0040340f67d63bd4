// How the command gives up: with one of the documented exit statuses and a line that names the cause.
#pragma once

#include <stdexcept>
#include <string>

#include "detectors/report/errors.h"

namespace warpsan::driver {

namespace status {
constexpr int kUsage = report::kUsageStatus;
constexpr int kDoesNotCompile = 65;
constexpr int kFindings = report::kFindingsStatus;
constexpr int kUnsupported = report::kUnsupportedStatus;
constexpr int kInternal = report::kInternalStatus;
constexpr int kFirstSignal = 128;  // a shell's way to say that signal N ended a process is 128 + N
}  // namespace status

class Failure : public std::runtime_error {
 public:
  // `message` is empty when the cause has been printed already.
  explicit Failure(int status, const std::string& message = {}) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

}  // namespace warpsan::driver
