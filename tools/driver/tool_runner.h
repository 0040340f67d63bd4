// Runs the tools of a build, a limited number at a time.
#pragma once

#include <string>

#include "tools/common/failure.h"
#include "tools/driver/cache.h"

namespace warpsan::driver {

// A tool ran and refused its input. The message is what it printed.
class Refusal : public Failure {
 public:
  using Failure::Failure;
};

class ToolRunner {
 public:
  explicit ToolRunner(bool verbose) : verbose_(verbose) {}

  // Returns what the tool printed, or throws Refusal or DiskFull. Any thread may call it.
  // NOLINTNEXTLINE(modernize-use-nodiscard): a tool that succeeds has usually printed nothing
  std::string run(const Words& command) const;

 private:
  bool verbose_;
};

// A cache key: the command, and what it depends on without naming it.
Words key_of(const Words& command);

}  // namespace warpsan::driver
