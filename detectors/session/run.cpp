#include "detectors/session/run.h"

#include <fmt/core.h>
#include <unistd.h>
#include <warpsan/watch.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "detectors/report/ledger.h"
#include "detectors/report/names.h"
#include "detectors/report/publisher.h"
#include "detectors/report/sources.h"
#include "detectors/session/exit_handlers.h"
#include "detectors/session/options/option_table.h"
#include "emu/abi/exit_status.h"
#include "emu/support/assertion.h"
#include "emu/support/files.h"
#include "emu/support/log.h"

namespace warpsan::session {
namespace {

// For the findings that are judged one at a time, so that each file is read once.
struct JudgedSources {
  explicit JudgedSources(const std::string& directory) : sources(directory) {}

  std::mutex mutex;
  report::Sources sources;
};

class Run {
 public:
  explicit Run(std::function<report::Report()> collect)
      : options_(load_options()), publisher_(options_.publisher()), collect_(std::move(collect)) {
    publisher_.announce(identified({}));
  }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const report::Publisher& publisher() const { return publisher_; }

  void on_published(std::function<void(const report::Outcome&)> listener) { listener_ = std::move(listener); }

  void keep_final_report() {
    report::Report report = collect_();
    const std::scoped_lock lock(mutex_);
    final_report_ = std::move(report);
  }

  void prepare_fork() {
    report::Report report = collect_();
    const std::scoped_lock lock(mutex_);
    at_fork_ = std::move(report);
  }

  void become_child() {
    forked_ = true;
    inherited_ = at_fork_.coverage;
    excused_ = {};
    excused_.add(at_fork_.findings);
    expected_ = 0;
    listener_ = nullptr;
    // The old ones are not destroyed, since a thread that the child lacks may have been using them.
    std::construct_at(&judged_sources_, publisher_.directory());
    publisher_.use_own_files();
  }

  std::optional<int> publish(report::Process process) {
    report::Outcome outcome = own_outcome();
    const bool is_programs_own_end =
        process.end == report::Process::End::exit || process.end == report::Process::End::signal;
    if (forked_ && is_programs_own_end && outcome.findings.empty() && !outcome.checked_something()) return std::nullopt;

    report::Sources sources(publisher_.directory());
    for (report::Finding& finding : outcome.findings) sources.annotate(finding);
    sources.annotate(process.where);
    outcome.processes.push_back(identified(std::move(process)));
    publisher_.policy().apply(outcome);
    if (listener_) listener_(outcome);
    return publisher_.publish(std::move(outcome));
  }

  // Empty if the policy hides it.
  [[nodiscard]] std::optional<report::Finding> judge(report::Finding finding) {
    report::Outcome alone;
    {
      const std::scoped_lock lock(judged_sources_.mutex);
      judged_sources_.sources.annotate(alone.findings.emplace_back(std::move(finding)));
    }
    publisher_.policy().apply(alone);
    return alone.findings.empty() ? std::nullopt : std::optional(std::move(alone.findings.front()));
  }

  [[nodiscard]] report::Ledger mark() const {
    report::Ledger ledger;
    ledger.add(collect_().findings);
    return ledger;
  }

  // Hands each finding made since `mark` that the policy lets through to `is_expected`, and excuses those it accepts.
  void review(const report::Ledger& mark, const std::function<bool(const report::Finding&)>& is_expected) {
    for (const report::Finding& finding : mark.surplus(collect_().findings)) {
      const std::optional<report::Finding> shown = judge(finding);
      if (!shown || !is_expected(*shown)) continue;
      const std::scoped_lock lock(mutex_);
      excused_.add({finding});
      ++expected_;
    }
  }

  std::atomic<unsigned> open_watches = 0;  // see <warpsan/watch.h>

 private:
  [[nodiscard]] report::Process identified(report::Process process) const {
    process.program = expand_placeholders("%e");
    process.id = static_cast<std::uint64_t>(getpid());
    process.seed = options_.seed;
    return process;
  }

  // Without what a parent process found, or a test expected.
  report::Outcome own_outcome() {
    std::unique_lock lock(mutex_);
    std::optional<report::Report> kept = final_report_;
    lock.unlock();
    report::Report report = kept ? std::move(*kept) : collect_();
    lock.lock();

    report::Outcome outcome;
    outcome.findings = excused_.surplus(std::move(report.findings));
    for (report::Finding& finding : outcome.findings) finding.seed = options_.seed;
    outcome.expected = expected_;
    outcome.access_patterns = std::move(report.access_patterns);
    outcome.shown_and_withdrawn = report.shown_and_withdrawn;
    for (const auto& [name, field] : report::kCoverageFields)
      outcome.coverage.*field = report.coverage.*field - inherited_.*field;
    return outcome;
  }

  Options options_;
  report::Publisher publisher_;
  std::function<report::Report()> collect_;
  std::function<void(const report::Outcome&)> listener_;
  bool forked_ = false;
  report::Coverage inherited_;
  JudgedSources judged_sources_{publisher_.directory()};

  std::mutex mutex_;  // guards the rest
  std::optional<report::Report> final_report_;
  report::Report at_fork_;
  report::Ledger excused_;
  std::uint64_t expected_ = 0;
};

// Never destroyed, because it is needed after every destructor has run.
Run*& run() {
  static Run* instance = nullptr;
  return instance;
}

}  // namespace

const Options& begin_run(std::function<report::Report()> collect) {
  try {
    run() = new Run(std::move(collect));
  } catch (const UsageError& error) {
    refuse_to_run(error);
  }
  set_assertion_handler([](const FailedAssertion& failed) {
    end_run(ExitReason::internal,
            fmt::format("{}:{}: the assertion `{}` failed", failed.file, failed.line, failed.condition));
  });
  log::start(run()->options().log_level);
  install_exit_handlers({.before_teardown = [] { run()->keep_final_report(); },
                         .publish = [](report::Process process) { return run()->publish(std::move(process)); },
                         .before_fork = [] { run()->prepare_fork(); },
                         .in_child = [] { run()->become_child(); }});
  return run()->options();
}

void refuse_to_run(const UsageError& error) {
  write_all(STDERR_FILENO, fmt::format("warpsan: error: {}\n", error.what()));
  exit_silently(exit_status::kUsage);
}

void end_run(ExitReason exit, std::string_view reason, const report::Location& where) {
  report::Process process;
  process.reason = reason;
  process.where = where;
  switch (exit) {
    case ExitReason::findings:
      process.end = report::Process::End::finding;
      process.status = exit_status::kFindings;
      break;
    case ExitReason::stale_code:
      process.end = report::Process::End::unstarted;
      process.status = exit_status::kDoesNotCompile;
      break;
    case ExitReason::stopped: process.end = report::Process::End::stopped; break;
    case ExitReason::unsupported:
      process.end = report::Process::End::unsupported;
      process.status = exit_status::kUnsupported;
      break;
    case ExitReason::internal:
      process.end = report::Process::End::internal;
      process.status = exit_status::kInternal;
      break;
  }
  if (run() != nullptr) end_process(process);
  write_all(STDERR_FILENO, to_text(process, {}));
  exit_silently(process.status);
}

bool kernel_is_selected(std::string_view name) { return run()->publisher().policy().selects_kernel(name); }

std::optional<report::Finding> as_reported(report::Finding finding) {
  if (run()->open_watches != 0) return std::nullopt;
  return run()->judge(std::move(finding));
}

std::string preview(report::Finding finding) {
  const std::optional<report::Finding> shown = run()->judge(std::move(finding));
  return shown ? to_text(*shown, report::style_for(STDOUT_FILENO, run()->options().output)) : "";
}

void on_published(std::function<void(const report::Outcome&)> listener) { run()->on_published(std::move(listener)); }

}  // namespace warpsan::session

struct WarpsanWatch {
  warpsan::report::Ledger mark;
};

WarpsanWatch* warpsan_watch_begin() {
  ++warpsan::session::run()->open_watches;
  return new WarpsanWatch{warpsan::session::run()->mark()};
}

void warpsan_watch_end(WarpsanWatch* watch, WarpsanFindingVisitor visit, void* context) {
  namespace report = warpsan::report;
  const std::unique_ptr<WarpsanWatch> owned(watch);
  --warpsan::session::run()->open_watches;
  const report::TextStyle style{.directory = warpsan::session::run()->publisher().directory()};
  warpsan::session::run()->review(watch->mark, [&](const report::Finding& finding) {
    const std::string kind(name_of(finding.kind));
    const std::string text = to_text(finding, style);
    const WarpsanFinding view{kind.c_str(), finding.severity == report::Severity::error, text.c_str()};
    return visit(&view, context);
  });
}
