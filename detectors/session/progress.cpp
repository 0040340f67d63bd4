#include "detectors/session/progress.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "detectors/findings/words.h"
#include "detectors/session/session.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/batches.h"
#include "emu/support/log.h"
#include "emu/support/strings.h"

namespace warpsan::session {
namespace {

using detect::name_of;
using detect::OperationState;
using detect::state_of;
using Seconds = std::chrono::duration<double>;
using std::chrono::steady_clock;

constexpr double kFirstProgressSeconds = 1.0;
constexpr double kProgressStepSeconds = 0.25;
constexpr std::size_t kStatisticsRows = 15;

struct Total {
  std::uint64_t operations = 0, threads = 0;
  double seconds = 0;
};

struct Clocks {
  steady_clock::time_point started = steady_clock::now();
  std::map<std::string, Total> totals;
  bool terminal = isatty(STDERR_FILENO) != 0;
  double shown_at = 0;  // 0 while no progress line is on the screen
};

Clocks& clocks() { return immortal<Clocks>(); }

}  // namespace

void start_clock() { clocks(); }

void note_operation_begun(const emu::Operation& operation) {
  if (options().stats) state_of(operation).began = steady_clock::now();
}

void note_operation_ended(const emu::Operation& operation) {
  if (std::exchange(clocks().shown_at, 0) != 0) fmt::print(stderr, "\r\033[K");
  const OperationState& state = state_of(operation);
  if (state.activity == nullptr) return;
  if (log::enabled(log::Level::debug))
    log::debug("{} has ended on {}", name_of(*state.activity), name_of(*operation.stream));
  if (!options().stats) return;
  Total& total = clocks().totals[name_of(*state.activity)];
  ++total.operations;
  total.seconds += Seconds(steady_clock::now() - state.began).count();
  if (const auto* launch = std::get_if<emu::Launch>(&operation.work))
    total.threads += launch->grid.count() * launch->block.count();
}

void print_statistics() {
  std::vector<std::pair<std::string, Total>> rows(clocks().totals.begin(), clocks().totals.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.seconds; });
  const double all = Seconds(steady_clock::now() - clocks().started).count();
  double host = all;
  fmt::print(stderr, "warpsan: where the time went\n{:>10} {:>10} {:>14}  {}\n", "seconds", "runs", "threads", "what");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& [name, total] = rows[i];
    host -= total.seconds;
    if (i < kStatisticsRows)
      fmt::print(stderr, "{:>10.3f} {:>10} {:>14}  {}\n", total.seconds, grouped(total.operations),
                 grouped(total.threads), name);
  }
  if (const emu::CompileTime compiling = emu::time_spent_compiling(); compiling.batches != 0) {
    host -= compiling.seconds;
    fmt::print(stderr, "{:>10.3f} {:>10} {:>16}compiling kernels, or finding them in the cache\n", compiling.seconds,
               grouped(compiling.batches), "");
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(stderr, "{:>10.3f} {:>27}host code\n{:>10.3f} {:>27}in all, with {} and a peak of {} MiB\n",
             std::max(host, 0.0), "", all, "", counted(emu::settings().jobs, "worker"), usage.ru_maxrss / 1024);
}

}  // namespace warpsan::session

void warpsan::emu::hooks::on_progress(const Execution& execution, double seconds) {
  using namespace detect;
  using namespace session;
  if (seconds < std::max(kFirstProgressSeconds, clocks().shown_at + kProgressStepSeconds) || !clocks().terminal ||
      !options().progress)
    return;
  clocks().shown_at = seconds;
  const std::uint64_t total = execution.launch.grid.count();
  const std::uint64_t done = execution.finished_blocks();
  const std::string left =
      done == 0 ? ""
                : fmt::format(", about {} s left",
                              std::ceil(seconds * static_cast<double>(total - done) / static_cast<double>(done)));
  fmt::print(stderr, "\r\033[Kwarpsan: {:.40}: {} of {} blocks{}", name_of(*state_of(execution.operation).activity),
             grouped(done), grouped(total), left);
}
