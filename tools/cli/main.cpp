// Picks the subcommand, and turns a failure into a message and an exit status.
#include <fmt/core.h>

#include "emu/abi/batch_protocol.h"
#include "emu/support/usage_error.h"
#include "tools/cli/commands.h"
#include "tools/cli/help.h"
#include "tools/common/failure.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"

namespace warpsan::cli {
namespace {

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

const Command& command_named(const std::string& name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  if (found != commands().end()) return *found;
  if (is_present(name) && fs::path(name).has_extension()) {
    throw Failure(exit_status::kUsage, fmt::format("no command given; try 'warpsan run {}'", name));
  }
  throw Failure(exit_status::kUsage, fmt::format("unknown {} '{}'; see 'warpsan --help'",
                                                 name.starts_with('-') ? "option" : "command", name));
}

int dispatch(const Words& words) {
  if (words.empty())
    throw Failure(exit_status::kUsage, "no command given; try 'warpsan run FILE.cu' or 'warpsan --help'");
  if (words.front() == "--version") {
    fmt::print("warpsan {}\n", WARPSAN_VERSION);
    return 0;
  }
  if (words == Words{"help", "--man"}) {
    fmt::print("{}", manual_page());
    return 0;
  }
  if (words.front() == "help" || asks_for_help(words.front())) {
    fmt::print("{}", words.size() > 1 ? command_help(command_named(words[1])) : general_help());
    return 0;
  }
  if (words.front() == abi::kBatchCommand) return compile_batch({words.begin() + 1, words.end()});
  const Command& command = command_named(words.front());
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
    fmt::print("{}", command_help(command));
    return 0;
  }
  return command.run({words.begin() + 1, words.end()});
}

int fail(int status, std::string_view message) {
  if (!message.empty()) show(error_line("warpsan", message));
  return status;
}

}  // namespace
}  // namespace warpsan::cli

int main(int argc, char** argv) {
  using namespace warpsan;
  using namespace warpsan::cli;
  try {
    forward_signals();
    return dispatch({argv + 1, argv + argc});
  } catch (const Failure& failure) {
    return fail(failure.status(), failure.what());
  } catch (const UsageError& error) {
    return fail(exit_status::kUsage, error.what());
  } catch (const std::exception& error) {
    return fail(exit_status::kInternal, error.what());
  }
}
