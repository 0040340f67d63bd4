#include "tools/cli/help.h"

#include <fmt/core.h>

#include "emu/abi/exit_status.h"

namespace warpsan::cli {
namespace {

constexpr std::size_t kPageWidth = 100;
constexpr std::size_t kNameWidth = 26;

// Continues a line that is `indent` long already.
std::string wrap(std::string_view text, std::size_t indent) {
  std::string wrapped;
  std::size_t column = indent;
  for (const std::string& word : split_at_any(text, " ")) {
    if (column > indent) {
      const bool fits = column + 1 + word.size() <= kPageWidth;
      wrapped += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    wrapped += word;
    column += word.size();
  }
  return wrapped + "\n";
}

std::string table(const OptionGroup& group) {
  std::string text = fmt::format("\n{}:\n", group.title);
  for (const OptionHelp& option : group.options) {
    text +=
        fmt::format("  {:{}} {}", option.name + " " + option.value_name, kNameWidth, wrap(option.help, kNameWidth + 3));
  }
  return text;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // so that roff does not take a leading dot or quote for a command
  for (const char c : text) {
    if (c == '\\') {
      escaped += "\\e";
    } else if (c == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += c == '-' ? std::string("\\-") : std::string(1, c);
    }
  }
  return escaped;
}

std::string roff_list(const OptionGroup& group) {
  std::string text;
  for (const OptionHelp& option : group.options) {
    text +=
        fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.name), roff(option.value_name), roff(option.help));
  }
  return text;
}

}  // namespace

OptionGroup exit_statuses() {
  OptionGroup group{"Exit status (otherwise the program's own)", {}};
  for (const auto& [status, meaning] : exit_status::kMeanings) {
    group.options.push_back({std::to_string(status), "", std::string(meaning)});
  }
  return group;
}

OptionGroup environment_variables() {
  return {"Environment",
          {
              {"WARPSAN_OPTIONS", "", "Options of 'warpsan run', read by every checked program"},
              {"WARPSAN_DEVICES", "", "The default for --devices"},
              {"WARPSAN_CCCL", "", "The default for --cccl"},
              {"WARPSAN_COMPILE_KERNELS", "", "The default for --compile-kernels"},
              {"WARPSAN_PROCESSOR", "", "x86-64 builds device code for processors without AVX2"},
              {"WARPSAN_CACHE_DIR", "", "The compile cache (default ~/.cache/warpsan)"},
              {"WARPSAN_CACHE_SIZE", "", "Its limit, such as 500M (default 2G); 0 turns the cache off"},
              {"WARPSAN_CLANG", "", "The compiler (default clang++-19 on PATH)"},
              {"WARPSAN_LLD", "", "The linker (default ld.lld-19 on PATH)"},
              {"NO_COLOR", "", "Print no colour on a terminal"},
          }};
}

std::string general_help() {
  std::string text = fmt::format("warpsan: {}\n\nUsage:\n", kTagline);
  OptionGroup summaries = {"Commands ('warpsan COMMAND --help' says more)", {}};
  for (const Command& command : commands()) {
    text += fmt::format("  warpsan {} {}\n", command.name, command.usage);
    summaries.options.push_back({std::string(command.name), "", std::string(command.summary)});
  }
  text += table(summaries);
  // The options of 'warpsan run' are the ones that most people need.
  for (const OptionGroup& group : commands().front().options) {
    if (group.title != "Trace") text += table(group);
  }
  return text + table(environment_variables()) + table(exit_statuses());
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("Usage: warpsan {} {}\n\n{}", command.name, command.usage, wrap(command.description, 0));
  for (const OptionGroup& group : command.options) text += table(group);
  return text + table(exit_statuses());
}

std::string manual_page() {
  std::string text = fmt::format(".TH WARPSAN 1 \"\" \"warpsan {}\"\n.SH NAME\nwarpsan \\- {}\n.SH SYNOPSIS\n.nf\n",
                                 WARPSAN_VERSION, kTagline);
  for (const Command& command : commands()) {
    text += fmt::format("\\fBwarpsan {}\\fR {}\n", roff(command.name), roff(command.usage));
  }
  text += ".fi\n.SH COMMANDS\n";
  for (const Command& command : commands()) {
    text +=
        fmt::format(".SS warpsan {}\n{}.\n{}\n", roff(command.name), roff(command.summary), roff(command.description));
    for (const OptionGroup& group : command.options) {
      text += fmt::format(".PP\n{}:\n.RS\n{}.RE\n", roff(group.title), roff_list(group));
    }
  }
  return text + ".SH ENVIRONMENT\n" + roff_list(environment_variables()) + ".SH EXIT STATUS\n" +
         roff_list(exit_statuses()) + ".PP\nAny other status is the program's own.\n";
}

}  // namespace warpsan::cli
