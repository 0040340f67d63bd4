// The life of a checked process: its options, and the report that is written however it ends.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "detectors/report/outcome.h"
#include "detectors/session/options/options.h"
#include "emu/support/usage_error.h"

namespace warpsan::session {

// Reads the options (a bad one ends the process with status 64), sets up the log, and arranges for `collect` to be
// called and its report published when the process exits, aborts, crashes or is interrupted. Called once, as the
// runtime is loaded. `collect` may run on any thread while kernels are still running.
const Options& begin_run(std::function<report::Report()> collect);

// Prints the error and ends the process with status 64 and no report, before the program has started.
[[noreturn]] void refuse_to_run(const UsageError& error);

enum class ExitReason : std::uint8_t {
  findings,     // the program cannot go on, and a finding says why: status 66
  stale_code,   // another version of warpsan compiled part of the program: status 65
  stopped,      // as the options ask: status 0, unless there is an error
  unsupported,  // status 69
  internal,     // status 70
};

// Publishes the report and ends the process, from any thread or fiber. `where` may have no file.
[[noreturn]] void end_run(ExitReason exit, std::string_view reason = {}, const report::Location& where = {});

// Whether the kernel filter wants this kernel or algorithm checked.
bool kernel_is_selected(std::string_view name);

// The finding as the report will have it. Empty if the options hide it, or a test may be expecting it.
std::optional<report::Finding> as_reported(report::Finding finding);

// The finding as the text report will show it; empty if the options hide it.
std::string preview(report::Finding finding);

// Has `callback` called with the final outcome just before it is published.
void on_published(std::function<void(const report::Outcome&)> callback);

}  // namespace warpsan::session
