// Catches every way in which a process can end, SIGKILL aside, so that its report is published exactly once.
#pragma once

#include <optional>

#include "detectors/report/outcome.h"

namespace warpsan::session {

struct ExitHandlers {
  // Runs during a normal exit, after the program's static destructors and before the runtime's.
  void (*before_teardown)();
  // Returns the status that replaces the program's own, if any does.
  std::optional<int> (*publish)(report::Process process);
  // Run in the parent just before a fork, and in the child just after it.
  void (*before_fork)();
  void (*in_child)();
};

void install_exit_handlers(const ExitHandlers& handlers);

// Publishes and ends the process. The work is done on another stack, so a fiber's is enough.
[[noreturn]] void end_process(const report::Process& process);

// Ends the process with no report.
[[noreturn]] void exit_silently(int status);

}  // namespace warpsan::session
