// 'warpsan debug': runs a program under gdb, with warpsan's extension.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "detectors/report/publisher.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/driver/builder.h"
#include "tools/nvcc/flags.h"

namespace warpsan::cli {
namespace {

// An object file is ELF too, but is not marked executable.
bool is_built_program(const std::string& path) {
  std::string magic(4, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "\177ELF" && access(path.c_str(), X_OK) == 0;
}

int run_debug(const Words& words) {
  const auto split = std::ranges::find(words, "--gdb-args");
  Arguments arguments = split_arguments({words.begin(), split});
  arguments.settings.insert(arguments.settings.end(), {{"debugger", ""}, {"no-progress", ""}, {"always-summary", ""}});
  std::ignore = session::load_options(arguments.settings).publisher();
  const std::optional<fs::path> gdb = find_program("gdb");
  if (!gdb) throw Failure(exit_status::kUnsupported, "cannot find gdb; install it with 'sudo apt-get install gdb'");

  std::optional<driver::Builder> builder;
  std::string program;
  if (arguments.rest.size() == 1 && is_built_program(arguments.rest.front())) {
    program = fs::absolute(arguments.rest.front());
  } else {
    nvcc::Request request = nvcc::parse_request(arguments.rest);
    if (request.goal != nvcc::Goal::program || !request.output.empty()) {
      throw Failure(exit_status::kUsage, "'warpsan debug' keeps no output file; 'warpsan cc -G' does");
    }
    request.device_debug = request.host_debug = true;
    program = builder.emplace(request).cached_program();
  }

  Words command = {*gdb, "-q", "-x", installation::parts() / "gdb" / "load.py"};
  if (split != words.end()) command.insert(command.end(), split + 1, words.end());
  append(command, {"--args", program});
  append(command, arguments.for_program);
  // Ctrl-C is for gdb, which has it from the terminal.
  std::ignore = std::signal(SIGINT, [](int /*signal*/) {});
  return execute({.command = command, .environment = {options_entry(arguments.settings)}}).status;
}

}  // namespace

Command debug_command() {
  std::vector<OptionGroup> options = run_option_groups();
  std::erase_if(options, [](const OptionGroup& group) { return group.title.starts_with("Trace"); });
  options.insert(options.begin(), {"Debugger", {{"--gdb-args", "...", "Give the rest of the command line to gdb"}}});
  options.push_back(compiler_option_group());
  return {.name = "debug",
          .usage = "[options] [nvcc flags] FILE... [-- program arguments] [--gdb-args ...]",
          .summary = "Debug a CUDA program in gdb, a warp at a time",
          .description =
              "Compiles the files with -G and starts gdb with warpsan's extension, on a schedule that every run "
              "repeats. FILE may instead be a program built with -G. In gdb, see 'help warp' and 'help cuda'.",
          .options = options,
          .run = run_debug};
}

}  // namespace warpsan::cli
