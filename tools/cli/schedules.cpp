#include "tools/cli/schedules.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "detectors/report/publisher.h"
#include "emu/abi/exit_status.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "tools/cli/arguments.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"

namespace warpsan::cli {
namespace {

// Gives every run the same standard input. It reads only while a run lasts, since the input may never end.
class InputReplay {
 public:
  Exit execute_with_input(Process process) {
    if (isatty(STDIN_FILENO) != 0) return execute(process);
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    process.input = fmt::format("/proc/self/fd/{}", ends[0]);
    const std::jthread feeder([this, sink = ends[1]] {
      feed(sink);
      close(sink);
    });
    // Closing the last reader is what stops the feeder.
    const auto close_reader = [](const int* end) { close(*end); };
    const std::unique_ptr<const int, decltype(close_reader)> reader(ends.data(), close_reader);
    return execute(process);
  }

 private:
  void feed(int sink) {
    sigset_t all{};
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::array<char, 1 << 16> buffer{};
    for (std::string_view next = seen_; write_all(sink, next);) {
      std::array<pollfd, 2> watched = {{{STDIN_FILENO, POLLIN, 0}, {sink, 0, 0}}};
      if (poll(watched.data(), watched.size(), -1) < 0 || watched[1].revents != 0) return;
      const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
      if (count <= 0) return;
      next = {buffer.data(), static_cast<std::size_t>(count)};
      seen_ += next;
    }
  }

  std::string seen_;
};

struct Run {
  std::uint64_t seed;
  int status;
  std::string output;
};

std::string line_at(std::string_view text, std::size_t start) {
  constexpr std::size_t kLongest = 200;
  if (start >= text.size()) return "(the output has ended)";
  return std::string(text.substr(start, std::min(text.find('\n', start) - start, kLongest)));
}

std::string describe_difference(const Run& first, const Run& other, std::uint64_t differing, std::uint64_t total) {
  const std::string_view common(first.output.begin(), std::ranges::mismatch(first.output, other.output).in1);
  const std::size_t start = common.rfind('\n') + 1;
  return note_line("warpsan", fmt::format("the program's output differs between schedules: {} of {} differ from seed "
                                          "{}'s, the first of them at line {}",
                                          differing, total, first.seed, std::ranges::count(common, '\n') + 1)) +
         fmt::format("  seed {}: {}\n  seed {}: {}\n", first.seed, line_at(first.output, start), other.seed,
                     line_at(other.output, start));
}

// A run that wrote no report must not pass for a clean one.
report::Outcome outcome_in(const fs::path& folder, const Words& command, const Run& run) {
  std::error_code missing;
  if (!fs::is_empty(folder, missing) && !missing) return report::load_reports({folder});
  report::Outcome outcome;
  report::Process& process = outcome.processes.emplace_back();
  process.program = fs::path(command.front()).filename();
  process.seed = run.seed;
  process.end = report::Process::End::unfinished;
  process.status = run.status;
  return outcome;
}

}  // namespace

int run_schedules(const Words& command, std::uint64_t count, const std::vector<session::Setting>& settings) {
  const session::Options options = session::load_options(settings);
  const TemporaryFolder folder(fs::temp_directory_path());
  const fs::path output = folder.path() / "output";
  const fs::path errors = folder.path() / "errors";
  InputReplay input;
  report::Outcome merged;
  Run first{};
  std::optional<Run> different;
  std::uint64_t differing = 0;
  std::uint64_t done = 0;
  int status = 0;

  for (; done < count && interruption() == 0; ++done) {
    Run run = {.seed = options.seed + done, .status = 0, .output = ""};
    const fs::path reports = folder.path() / std::to_string(done);
    std::vector<session::Setting> own = settings;
    own.push_back({"seed", std::to_string(run.seed)});
    own.push_back({"report-dir", reports});
    for (const char* format : {"text", "json", "sarif", "junit"}) own.push_back({format, "/dev/null"});
    run.status = input
                     .execute_with_input({.command = command,
                                          .environment = {options_entry(own)},
                                          .output = output,
                                          .errors = done == 0 ? fs::path() : errors})
                     .status;
    run.output = read_file(output);
    const report::Outcome outcome = outcome_in(reports, command, run);
    report::merge(merged, outcome);

    if (done == 0) {
      write_all(STDOUT_FILENO, run.output);
      first = run;
    } else if (run.status != 0 && status == 0 && !outcome.failure_status()) {
      show(read_file(errors));
      show(note_line("warpsan", fmt::format("with seed {} the program ended with status {}", run.seed, run.status)));
    }
    if (status == 0) status = run.status;
    if (run.output != first.output && interruption() == 0 && differing++ == 0) different = std::move(run);
  }

  // The signal may have come between two runs, or the program may have caught it.
  if (const int signal = interruption(); signal != 0 && merged.complete()) {
    status = exit_status::kFirstSignal + signal;
    merged.processes.push_back({.program = fs::path(command.front()).filename(),
                                .seed = options.seed + done,
                                .end = report::Process::End::signal,
                                .status = status,
                                .reason = fmt::format("was ended by SIG{}", sigabbrev_np(signal))});
  }
  if (different) {
    show(describe_difference(first, *different, differing, done));
  } else if (!options.output.quiet) {
    show(note_line("warpsan",
                   fmt::format("{} from seed {}, all with the same output", counted(done, "schedule"), options.seed)));
  }
  return options.publisher().publish(std::move(merged)).value_or(status);
}

}  // namespace warpsan::cli
