#include "detectors/session/session.h"

#include <pthread.h>

#include <cstdlib>
#include <memory>

#include "detectors/access_patterns/access_patterns.h"
#include "detectors/debug/debugger.h"
#include "detectors/findings/check_options.h"
#include "detectors/findings/collector.h"
#include "detectors/findings/observer.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/heap_blocks.h"
#include "detectors/session/early_stops.h"
#include "detectors/session/live_findings.h"
#include "detectors/session/progress.h"
#include "detectors/session/run.h"
#include "detectors/session/stale_code.h"
#include "detectors/shadow/limits.h"
#include "detectors/trace/recorder.h"
#include "emu/api/forks.h"
#include "emu/api/unread_errors.h"
#include "emu/core/streams/queue.h"
#include "emu/support/usage_error.h"

// Each optional check defines this one function.
#define WARPSAN_OPTIONAL_CHECK(enumerator, name, summary, option, help) \
  namespace warpsan::enumerator {                                       \
  std::unique_ptr<detect::Observer> make_observer();                    \
  }
#include "detectors/report/kinds.def"

namespace warpsan::session {
namespace {

const Options* current_options = nullptr;

void add_observers() {
#define WARPSAN_OPTIONAL_CHECK(enumerator, name, summary, option, help) \
  if (options().optional_checks.contains(report::Kind::enumerator)) detect::add_observer(enumerator::make_observer());
#include "detectors/report/kinds.def"

  if (!options().trace.file.empty()) detect::add_observer(trace::make_recorder(options().trace, options().seed));
  if (options().debugger) detect::add_observer(debug::make_debugger(preview));
  if (options().access_patterns) {
    using enum patterns::Convergence;
    detect::add_observer(patterns::make_observer(options().debugger ? debuggers : own));
  }
  show_findings_as_found(options());
  add_early_stops(options());
}

// Runs after the program's own exit handlers and destructors, and before the report is written.
void finish() {
  emu::drain();
  cancel_early_stops();
  stop_showing_findings();
  emu::report_unread_errors();
  for (detect::Observer* observer : detect::observers) observer->on_exit();
  if (options().stats) print_statistics();
}

[[gnu::constructor]] void start() {
  // The run has handlers of its own, which need a quiet runtime. The last to be added is the first to run before a
  // fork, and the last after it.
  pthread_atfork(nullptr, nullptr, [] {
    detect::forget_other_threads();
    detect::forget_unfinished_activities();
    api::reset_in_child();
  });
  current_options = &begin_run([] {
    report::Report report = detect::collect_report();
    report.access_patterns = patterns::collect_table();
    return report;
  });
  pthread_atfork(api::lock_for_fork, api::unlock_in_parent, nullptr);
  reject_unstamped_code();
  detect::check_options = {.same_value_warnings = options().same_value_warnings,
                           .whole_warp_warnings = options().whole_warp_warnings,
                           .selects_kernel = kernel_is_selected};
  if (options().tight_limits) detect::shadow_limits = detect::kTightLimits;
  emu::start({options().seed, options().jobs, options().timeout_seconds, options().mechanism});
  detect::HostThread::current();  // so that the main thread is number 0
  detect::start_tracking_heap_blocks();
  start_clock();
  try {
    add_observers();
  } catch (const UsageError& error) {
    refuse_to_run(error);
  }
  on_published([](const report::Outcome& outcome) {
    for (detect::Observer* observer : detect::observers) observer->on_report(outcome);
  });
  std::atexit(finish);
}

}  // namespace

const Options& options() { return *current_options; }

}  // namespace warpsan::session
