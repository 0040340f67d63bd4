// 'warpsan cc': builds what an nvcc command line asks for.
#include <fmt/core.h>

#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/common/failure.h"
#include "tools/driver/outputs.h"
#include "tools/nvcc/flags.h"

namespace warpsan::cli {
namespace {

int run_cc(const Words& words) {
  const Arguments arguments = split_arguments(words);
  if (!arguments.settings.empty()) {
    throw Failure(exit_status::kUsage, fmt::format("--{} is an option of a run; give it to the built program in {}",
                                                   arguments.settings.front().name, session::kOptionsVariable));
  }
  return driver::build_outputs(nvcc::parse_request(words));
}

}  // namespace

Command cc_command() {
  OptionGroup outputs = {"Output",
                         {
                             {"-o", "FILE", "Write this file (default a.out)"},
                             {"-c", "", "Write an object file for each source"},
                             {"-dc", "", "The same, with -rdc=true"},
                             {"-shared", "", "Write a shared library"},
                             {"-lib", "", "Write a static library"},
                         }};
  return {.name = "cc",
          .usage = "[nvcc flags] FILE... [-o OUT]",
          .summary = "Build a program that checks itself whenever it runs",
          .description =
              "Takes nvcc's command line. The program reads the options of 'warpsan run' from WARPSAN_OPTIONS and "
              "from warpsan.conf, for example WARPSAN_OPTIONS='--json report.json --seed 3'.",
          .options = {outputs, compiler_option_group()},
          .run = run_cc};
}

}  // namespace warpsan::cli
