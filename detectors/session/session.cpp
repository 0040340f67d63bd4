#include "detectors/session/session.h"

#include <cstdlib>

#include "detectors/debug/debugger.h"
#include "detectors/findings/collector.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/report.h"
#include "detectors/session/progress.h"
#include "detectors/session/run.h"
#include "detectors/trace/recorder.h"
#include "emu/api/unread_errors.h"
#include "emu/core/streams/queue.h"

namespace warpsan::detect {
namespace {

const session::Options* current_options = nullptr;

// Runs after the program's own exit handlers and destructors, and before the report is written.
void finish() {
  emu::drain();
  emu::report_unread_errors();
  if (options().optional_checks.contains(report::Kind::leak)) report_leaks();
  if (options().stats) print_statistics();
}

[[gnu::constructor]] void start() {
  current_options = &session::begin_run(collect_report);
  emu::start({options().seed, options().jobs, options().timeout_seconds});
  HostThread::current();  // so that the main thread is number 0
  start_clock();
  trace::start_recording(options());
  debug::start_serving(options());
  std::atexit(finish);
}

}  // namespace

const session::Options& options() { return *current_options; }

}  // namespace warpsan::detect
