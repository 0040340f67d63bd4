// 'warpsan run': builds a program in the cache and runs it.
#include <fmt/core.h>

#include <charconv>
#include <csignal>
#include <cstdlib>

#include "detectors/report/publisher.h"
#include "emu/support/files.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/schedules.h"
#include "tools/common/failure.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"
#include "tools/driver/builder.h"
#include "tools/nvcc/flags.h"
#include "tools/nvcc/inputs.h"

namespace warpsan::cli {
namespace {

std::optional<std::uint64_t> take_count(Words& words, std::string_view option) {
  const std::optional<std::string> text = take_value(words, option);
  if (!text) return std::nullopt;
  const char* end = text->data() + text->size();
  std::uint64_t count = 0;
  if (std::from_chars(text->data(), end, count).ptr != end || count == 0) {
    throw Failure(exit_status::kUsage, fmt::format("{} needs a whole number above 0, not '{}'", option, *text));
  }
  return count;
}

nvcc::Request parse_program(const Words& words) {
  try {
    return nvcc::parse_request(words);
  } catch (const nvcc::StrayWord& stray) {
    throw Failure(stray.status(), fmt::format("{}; the program's own arguments go after '--'", stray.what()));
  }
}

void require_sources_kept(const nvcc::Request& request, const session::Options& options) {
  for (const std::string& output :
       {options.output.text, options.output.json, options.output.sarif, options.output.junit, options.trace.file}) {
    nvcc::require_not_an_input(request, output);
  }
}

// Replaces the reports of an earlier run, which would otherwise pass for this one's.
void report_in_its_place(session::Options options, const report::Process& process) {
  options.output.text =
      is_stream(options.output.text) || options.output.text.empty() ? "/dev/null" : options.output.text;
  // A report that is also the baseline holds what nothing else does.
  if (is_same_file(options.output.json, options.policy.baseline)) options.output.json.clear();
  // A process that started has said so in that folder itself.
  if (process.end != report::Process::End::unstarted) options.output.report_dir.clear();
  std::ignore = options.publisher().publish({.processes = {process}});
}

int run_program(const Words& words) {
  Arguments arguments = split_arguments(words);
  arguments.settings.insert(arguments.settings.begin(), {"always-summary", ""});
  const std::uint64_t schedules = take_count(arguments.rest, "--schedules").value_or(1);
  const auto devices = take_count(arguments.rest, "--devices");
  if (devices) setenv("WARPSAN_DEVICES", std::to_string(*devices).c_str(), 1);
  const session::Options options = session::load_options(arguments.settings);
  if (schedules > 1 && !options.trace.file.empty()) {
    throw Failure(exit_status::kUsage, "a trace records one schedule; choose it with --seed instead of --schedules");
  }
  nvcc::Request parsed = parse_program(arguments.rest);
  if (options.needs_device_debug()) parsed.device_debug = true;
  driver::Builder builder(std::move(parsed));
  const nvcc::Request& request = builder.request();
  if (request.goal != nvcc::Goal::program || !request.output.empty()) {
    throw Failure(exit_status::kUsage, "'warpsan run' keeps no output file; 'warpsan cc' does");
  }
  require_sources_kept(request, options);
  // Refuses a bad report path or suppression now, rather than after the wait for the compiler.
  std::ignore = options.publisher();

  Words command;
  try {
    command = {builder.cached_program()};
  } catch (const Failure& failure) {
    const bool is_unsupported = failure.status() == exit_status::kUnsupported;
    report_in_its_place(options,
                        {.program = nvcc::program_name(request),
                         .end = report::Process::End::unstarted,
                         .status = failure.status(),
                         .reason = is_unsupported ? "it needs something that warpsan lacks" : "it could not be built"});
    throw;
  }
  append(command, request.run_arguments);
  append(command, arguments.for_program);
  if (schedules > 1) return run_schedules(command, schedules, arguments.settings);

  const Exit exit = execute({.command = command, .environment = {options_entry(arguments.settings)}});
  if (exit.signal == SIGKILL) {
    show(error_line("warpsan", "the program was killed, perhaps for lack of memory, and could write no report"));
    report_in_its_place(options, {.program = nvcc::program_name(request),
                                  .id = static_cast<std::uint64_t>(exit.process),
                                  .end = report::Process::End::unfinished,
                                  .status = exit.status});
  }
  return exit.status;
}

}  // namespace

Command run_command() {
  std::vector<OptionGroup> options = run_option_groups();
  std::vector<OptionHelp>& schedule = options.front().options;
  schedule.insert(schedule.begin() + 1,
                  {"--schedules", "N", "Run N seeds, merge their findings, and say if the program's output differs"});
  schedule.push_back({"--devices", "N", "How many devices the program sees (default 1)"});
  options.push_back(compiler_option_group());
  return {.name = "run",
          .usage = "[options] [nvcc flags] FILE... [-- program arguments]",
          .summary = "Compile a CUDA program, run it on the CPU and report its faults",
          .description =
              "Compiles the files, or takes them from the cache, and runs the program with every check on. The "
              "program owns standard output; the report goes to standard error.",
          .options = options,
          .run = run_program};
}

}  // namespace warpsan::cli
