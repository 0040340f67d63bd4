#include "detectors/session/early_stops.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>

#include "detectors/findings/collector.h"
#include "detectors/findings/observer.h"
#include "detectors/happens_before/operation_state.h"
#include "detectors/session/live_findings.h"
#include "detectors/session/run.h"
#include "detectors/session/timer.h"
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
 public:
  HaltOnError() { detect::tell_of_every_variant(*this); }

 private:
  void on_finding(const report::Finding& finding) override {
    const std::optional<report::Finding> reported = is_settled(finding) ? as_reported(finding) : std::nullopt;
    if (reported && reported->severity == report::Severity::error) stop(report::kHaltedOnError);
  }
};

// A library call counts as one launch. So does a Thrust call, however many its back end makes.
class StopAfterLaunches final : public detect::Observer {
 public:
  explicit StopAfterLaunches(std::uint64_t limit) : limit_(limit) {}

 private:
  // It stops as the first launch beyond the limit begins, so a program that stays within it has a complete report.
  void count_launch() {
    if (begun_++ == limit_) stop(fmt::format("after {} (--stop-after)", counted(limit_, "launch", "launches")));
  }

  void on_submit(const emu::Operation& operation) override {
    const bool computes =
        std::holds_alternative<emu::Launch>(operation.work) || std::holds_alternative<emu::LibraryCall>(operation.work);
    if (computes && detect::state_of(operation).call == nullptr) count_launch();
  }
  void on_call_begin(const detect::Call& call) override {
    if (!call.internal) count_launch();
  }

  const std::uint64_t limit_;
  std::atomic<std::uint64_t> begun_ = 0;
};

// A thread of its own can also stop a long kernel or a long stretch of host code.
void stop_after_seconds(double seconds) {
  constexpr double kLongestWait = 1e9;  // more would overflow a count of nanoseconds
  call_later(std::chrono::duration<double>(std::min(seconds, kLongestWait)),
             [seconds] { stop(fmt::format("after {} s (--stop-after)", seconds)); });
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
