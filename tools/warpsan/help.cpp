#include "tools/warpsan/help.h"

#include <fmt/core.h>

namespace warpsan::driver {
namespace {

constexpr std::size_t page_width = 100;

// Continues a line that is `indent` long already.
std::string wrap(std::string_view text, std::size_t indent) {
  std::string wrapped;
  std::size_t column = indent;
  for (const std::string& word : split(text, " ")) {
    if (column > indent) {
      const bool fits = column + 1 + word.size() <= page_width;
      wrapped += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    wrapped += word;
    column += word.size();
  }
  return wrapped + "\n";
}

std::string table(const OptionGroup& group, std::size_t name_width) {
  std::string text = fmt::format("\n{}:\n", group.title);
  for (const OptionHelp& option : group.options) {
    text +=
        fmt::format("  {:{}} {}", option.name + " " + option.value_name, name_width, wrap(option.help, name_width + 3));
  }
  return text;
}

}  // namespace

OptionGroup exit_statuses() {
  return {"Exit status (otherwise the program's own)",
          {
              {"64", "", "Bad usage"},
              {"65", "", "The source does not compile or link"},
              {"66", "", "An error was found"},
              {"69", "", "The program needs something that warpsan lacks"},
              {"70", "", "A fault in warpsan"},
          }};
}

OptionGroup environment_variables() {
  return {"Environment",
          {
              {"WARPSAN_OPTIONS", "", "Options of 'warpsan run', read by every checked program"},
              {"WARPSAN_CCCL", "", "The default for --cccl"},
              {"WARPSAN_CACHE_DIR", "", "The compile cache (default ~/.cache/warpsan)"},
              {"WARPSAN_CACHE_SIZE", "", "Its limit, such as 500M (default 2G); 0 turns the cache off"},
              {"WARPSAN_CLANG", "", "The compiler (default clang++-19 on PATH)"},
              {"WARPSAN_LLD", "", "The linker (default ld.lld-19 on PATH)"},
              {"NO_COLOR", "", "Print no colour on a terminal"},
          }};
}

std::string general_help() {
  std::string text = fmt::format("warpsan: {}\n\nUsage:\n", tagline);
  OptionGroup summaries = {"Commands ('warpsan COMMAND --help' says more)", {}};
  for (const Command& command : commands()) {
    text += fmt::format("  warpsan {} {}\n", command.name, command.usage);
    summaries.options.push_back({std::string(command.name), "", std::string(command.summary)});
  }
  constexpr std::size_t width = 26;
  text += table(summaries, width);
  // Most people come for these.
  for (const OptionGroup& group : commands().front().options) {
    if (group.title != "Trace") text += table(group, width);
  }
  return text + table(environment_variables(), width) + table(exit_statuses(), width);
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("Usage: warpsan {} {}\n\n{}", command.name, command.usage, wrap(command.description, 0));
  constexpr std::size_t width = 26;
  for (const OptionGroup& group : command.options) text += table(group, width);
  return text + table(exit_statuses(), width);
}

}  // namespace warpsan::driver
