#include <fmt/core.h>

#include <cstring>

#include "detectors/report/files.h"
#include "tools/warpsan/arguments.h"
#include "tools/warpsan/builder.h"
#include "tools/warpsan/commands.h"
#include "tools/warpsan/failure.h"
#include "tools/warpsan/process.h"

namespace warpsan::driver {
namespace {

int run(const Words& words) {
  const Arguments arguments = split_arguments(words);
  report::load_options(arguments.settings);
  Builder builder(parse_request(arguments.rest));
  if (builder.request().goal != Goal::program || !builder.request().output.empty()) {
    throw Failure(status::usage, "'warpsan run' keeps no output file; 'warpsan cc' does");
  }

  Words command = {builder.cached_program()};
  append(command, arguments.for_program);
  const Exit exit = execute({.command = command, .environment = {options_entry(arguments.settings)}});
  if (exit.signal != 0 && interruption() == 0) {
    show(note_line("warpsan", fmt::format("the program was ended by a signal: {}", strsignal(exit.signal))));
  }
  return exit.status;
}

}  // namespace

Command run_command() {
  std::vector<OptionGroup> options = run_option_groups();
  options.push_back(compiler_option_group());
  return {.name = "run",
          .usage = "[options] [nvcc flags] FILE... [-- program arguments]",
          .summary = "Compile a CUDA program, run it on the CPU and report its faults",
          .description =
              "Compiles the files, or takes them from the cache, and runs the program with every check on. The "
              "program owns standard output; the report goes to standard error.",
          .options = options,
          .run = run};
}

}  // namespace warpsan::driver
