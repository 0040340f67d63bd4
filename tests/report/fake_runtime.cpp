// A runtime with no emulator behind it, so that the life of a checked process can be tested on its own.
#include "tests/report/fake_runtime.h"

#include <algorithm>
#include <mutex>

#include "detectors/session/run.h"
#include "emu/support/assertion.h"

namespace fake_runtime {
namespace {

namespace report = warpsan::report;
namespace session = warpsan::session;

struct State {
  std::mutex mutex;
  report::Report report;
};

State& state() {
  static auto* const instance = new State;
  return *instance;
}

__attribute__((constructor)) void load() {
  session::begin_run([] {
    const std::scoped_lock lock(state().mutex);
    return state().report;
  });
}

}  // namespace

void launch() {
  const std::scoped_lock lock(state().mutex);
  ++state().report.coverage.launches;
  state().report.coverage.threads += 32;
}

void find(report::Kind kind, report::Severity severity, unsigned line) {
  launch();
  const std::scoped_lock lock(state().mutex);
  std::vector<report::Finding>& findings = state().report.findings;
  const auto known = std::ranges::find_if(
      findings, [&](const report::Finding& each) { return each.kind == kind && each.locations.front().line == line; });
  if (known != findings.end()) {
    ++known->count;
    return;
  }
  findings.push_back({.kind = kind,
                      .severity = severity,
                      .message = "a made-up fault",
                      .locations = {{.role = report::Role::write, .file = "kernel.cu", .line = line, .column = 3}},
                      .kernel = "fill"});
}

void check_positive(int number) { WARPSAN_CHECK(number > 0); }

void store(volatile int* target) { *target = 1; }

}  // namespace fake_runtime
