// 'warpsan completion': writes a shell's completion script from the table of commands.
#include <fmt/core.h>

#include "tools/cli/commands.h"
#include "tools/common/failure.h"

namespace warpsan::cli {
namespace {

constexpr const char* kBashFrame = R"(_warpsan() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} choices=
  if ((COMP_CWORD == 1)); then
    choices={}
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _warpsan warpsan
)";

std::string bash_completion() {
  std::string names = "--help --version";
  std::string cases;
  for (const Command& command : commands()) {
    names += fmt::format(" {}", command.name);
    std::string options = "--help";
    for (const OptionGroup& group : command.options) {
      for (const OptionHelp& option : group.options) options += option.name.starts_with('-') ? " " + option.name : "";
    }
    cases += fmt::format("      {}) choices={} ;;\n", command.name, quote_for_shell(options));
  }
  return fmt::format(kBashFrame, quote_for_shell(names), cases);
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += fmt::format("  {}\n", quote_for_shell(fmt::format("{}:{}", command.name, command.summary)));
    cases += fmt::format("  {}) choices=(\n", command.name);
    for (const OptionGroup& group : command.options) {
      for (const OptionHelp& option : group.options) {
        if (option.name.starts_with('-'))
          cases += fmt::format("    {}\n", quote_for_shell(option.name + ":" + option.help));
      }
    }
    cases += "  ) ;;\n";
  }
  return fmt::format(
      "#compdef warpsan\nlocal -a choices=(\n{})\n((CURRENT == 2)) || case $words[2] in\n{}esac\n"
      "if ((CURRENT == 2)) || [[ $PREFIX == -* ]]; then _describe warpsan choices; else _files; fi\n",
      names, cases);
}

int run_completion(const Words& words) {
  if (words != Words{"bash"} && words != Words{"zsh"})
    throw Failure(exit_status::kUsage, "name one shell: bash or zsh");
  fmt::print("{}", words.front() == "bash" ? bash_completion() : zsh_completion());
  return 0;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .usage = "bash|zsh",
          .summary = "Print a shell's completion script",
          .description =
              "An installation has both scripts already. For a build folder: eval \"$(warpsan completion bash)\".",
          .options = {},
          .run = run_completion};
}

}  // namespace warpsan::cli
