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
  ToolRunner(Cache& cache, bool verbose) : cache_(cache), verbose_(verbose) {}

  // Returns what the tool printed. Any thread may call it.
  std::string run(const Words& command);

 private:
  Cache& cache_;
  bool verbose_;
};

// A cache key: the command, and what it depends on without naming it.
Words key_of(const Words& command);

}  // namespace warpsan::driver
