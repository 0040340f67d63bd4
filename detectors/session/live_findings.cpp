#include "detectors/session/live_findings.h"

#include <unistd.h>

#include <atomic>

#include "detectors/findings/collector.h"
#include "detectors/findings/observer.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/session/run.h"
#include "detectors/session/timer.h"
#include "emu/support/files.h"

namespace warpsan::session {
namespace {

constexpr std::chrono::milliseconds kLongestDelay{500};

std::atomic<bool> showing_has_stopped = false;
std::atomic<bool> is_showing = false;

class LiveFindings final : public detect::Observer {
 public:
  explicit LiveFindings(const report::OutputOptions& output) : style_(report::style_for(STDERR_FILENO, output)) {
    detect::tell_of_every_variant(*this);
  }

 private:
  void on_finding(const report::Finding& /*finding*/) override {
    has_news_ = true;
    if (timer_is_set_.exchange(true)) return;
    call_later(kLongestDelay, [this] {
      timer_is_set_ = false;
      show_news();
    });
  }
  // A Thrust call may wait several times, and counts as one operation.
  void on_wait(const emu::Operation& /*operation*/) override {
    if (has_news_ && detect::HostThread::current().call == nullptr) show_news();
  }
  void on_call_end(const detect::Call& /*call*/) override { show_news(); }

  void show_news() {
    if (!has_news_ || is_showing.exchange(true)) return;
    if (!showing_has_stopped && has_news_.exchange(false))
      detect::offer_new_findings([this](const report::Finding& finding) { return show(finding); });
    is_showing = false;
  }

  // Warnings must not use up the room for errors.
  bool show(const report::Finding& finding) {
    const auto is_full = [this](unsigned count) { return style_.max_findings != 0 && count >= style_.max_findings; };
    if (is_full(errors_) || !is_settled(finding)) return false;
    const std::optional<report::Finding> reported = as_reported(finding);
    const bool is_error = reported && reported->severity == report::Severity::error;
    if (!reported || (!is_error && is_full(errors_ + warnings_))) return false;
    ++(is_error ? errors_ : warnings_);
    // On a terminal, a line of progress may be in the way.
    write_all(STDERR_FILENO,
              (style_.color && isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "") + to_text(*reported, style_) + "\n");
    return true;
  }

  const report::TextStyle style_;
  std::atomic<bool> has_news_ = false, timer_is_set_ = false;
  unsigned errors_ = 0, warnings_ = 0;  // guarded by `is_showing`
};

}  // namespace

bool is_settled(const report::Finding& finding) {
  // These two end the run themselves. And whether a conflict of volatile accesses is a fault is known only at the end.
  const bool ends_the_run = finding.kind == report::Kind::deadlock || finding.kind == report::Kind::timeout;
  const bool may_be_excused = finding.kind == report::Kind::race && finding.severity == report::Severity::warning;
  return !ends_the_run && !may_be_excused;
}

void show_findings_as_found(const Options& options) {
  if (options.output.text.empty() && !options.debugger)
    detect::add_observer(std::make_unique<LiveFindings>(options.output));
}

void stop_showing_findings() {
  showing_has_stopped = true;
  // Not for ever: a signal may have interrupted the thread that is showing one.
  for (int waits = 0; is_showing && waits < 200; ++waits) usleep(5000);
}

}  // namespace warpsan::session
