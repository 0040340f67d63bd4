#include "detectors/session/early_stops.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <thread>

#include "detectors/findings/observer.h"
#include "detectors/happens_before/operation_state.h"
#include "detectors/session/run.h"
#include "emu/core/events/hooks.h"
#include "emu/core/scheduler/execution.h"
#include "emu/support/strings.h"

namespace warpsan::session {
namespace {

std::atomic<bool> cancelled = false;

// `when` completes the sentence "the program was stopped".
void stop(const std::string& when) {
  if (cancelled) return;
  emu::flush_device_output();
  end_run(ExitReason::stopped, when);
}

class HaltOnError final : public detect::Observer {
  void on_finding(const report::Finding& finding) override {
    // These two end the run themselves. And whether a conflict of volatile accesses is a fault is known only at the
    // end.
    const bool ends_the_run = finding.kind == report::Kind::deadlock || finding.kind == report::Kind::timeout;
    const bool may_be_excused = finding.kind == report::Kind::race && finding.severity == report::Severity::warning;
    if (!ends_the_run && !may_be_excused && fails_the_run(finding)) stop("at its first error (--halt-on-error)");
  }
};

// A Thrust call counts as one launch, however many its back end makes.
class StopAfterLaunches final : public detect::Observer {
 public:
  explicit StopAfterLaunches(std::uint64_t limit) : limit_(limit) {}

 private:
  // It stops as the first launch beyond the limit begins, so a program that stays within it has a complete report.
  void count_launch() {
    if (begun_++ == limit_) stop(fmt::format("after {} (--stop-after)", counted(limit_, "launch", "launches")));
  }

  void on_submit(const emu::Operation& operation) override {
    if (std::holds_alternative<emu::Launch>(operation.work) && detect::state_of(operation).call == nullptr)
      count_launch();
  }
  void on_call_begin(const detect::Call& call) override {
    if (!call.internal) count_launch();
  }

  const std::uint64_t limit_;
  std::atomic<std::uint64_t> begun_ = 0;
};

// A thread of its own can also stop a long kernel or a long stretch of host code.
void stop_after_seconds(double seconds) {
  static double limit = 0;
  limit = seconds;
  const auto wait_and_stop = [](void* /*unused*/) -> void* {
    // Signals are for the program's own threads.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    constexpr double kLongestWait = 1e9;  // more would overflow a count of nanoseconds
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(limit, kLongestWait)));
    stop(fmt::format("after {} s (--stop-after)", limit));
    return nullptr;
  };
  // Not std::thread, which the interceptors would take for one of the program's threads.
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, wait_and_stop, nullptr) != 0)
    emu::hooks::on_limit("the system refuses to start another thread");
}

}  // namespace

void cancel_early_stops() { cancelled = true; }

void add_early_stops(const Options& options) {
  const auto [seconds, launches] = options.stop_after;
  if (options.halt_on_error) detect::add_observer(std::make_unique<HaltOnError>());
  if (launches != 0) detect::add_observer(std::make_unique<StopAfterLaunches>(launches));
  if (seconds != 0) stop_after_seconds(seconds);
}

}  // namespace warpsan::session
