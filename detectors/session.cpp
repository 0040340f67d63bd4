#include "detectors/session.h"

#include <cstdlib>

#include "detectors/debug/debugger.h"
#include "detectors/findings/collector.h"
#include "detectors/findings/memory_faults.h"
#include "detectors/host/host_thread.h"
#include "detectors/progress.h"
#include "detectors/report/run.h"
#include "detectors/trace/recorder.h"
#include "emu/core/api_events.h"
#include "emu/core/observer.h"

namespace warpsan::detect {
namespace {

const report::Options* current_options = nullptr;

// Runs after the program's own exit handlers and destructors, and before the report is written.
void finish() {
  emu::drain();
  emu::report_unread_errors();
  if (options().leaks) report_leaks();
  if (options().stats) print_statistics();
}

[[gnu::constructor]] void start() {
  current_options = &report::begin_run(collect_report);
  emu::start({options().seed, options().jobs, options().timeout_seconds});
  HostThread::current();  // so that the main thread is number 0
  start_clock();
  trace::start_recording(options());
  debug::start_serving(options());
  std::atexit(finish);
}

}  // namespace

const report::Options& options() { return *current_options; }

}  // namespace warpsan::detect
