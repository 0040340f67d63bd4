#include "tools/cli/arguments.h"

#include <fmt/core.h>

#include "tools/common/failure.h"
#include "tools/common/process.h"

namespace warpsan::cli {
namespace {

// Reads the value of the option at `word`, and leaves `word` on the last one used.
std::string value_at(Words::const_iterator& word, Words::const_iterator end) {
  if (const std::size_t equals = word->find('='); equals != std::string::npos) return word->substr(equals + 1);
  if (word + 1 == end || word[1].starts_with("--")) {
    throw Failure(exit_status::kUsage, fmt::format("'{}' needs a value", *word));
  }
  return *++word;
}

std::string name_at(const std::string& word) { return word.substr(0, word.find('=')); }

}  // namespace

Arguments split_arguments(const Words& words) {
  Arguments arguments;
  const auto end = std::ranges::find(words, "--");
  if (end != words.end()) arguments.for_program.assign(end + 1, words.end());
  for (auto word = words.begin(); word != end; ++word) {
    const session::OptionInfo* option =
        word->starts_with("--") ? session::find_option(name_at(*word).substr(2)) : nullptr;
    if (option == nullptr) {
      arguments.rest.push_back(*word);
      continue;
    }
    const bool is_bare_flag = option->is_flag() && !contains(*word, "=");
    arguments.settings.push_back({std::string(option->name), is_bare_flag ? "" : value_at(word, end)});
    session::validate(arguments.settings.back());
  }
  return arguments;
}

std::optional<std::string> take_value(Words& words, std::string_view name) {
  std::optional<std::string> value;
  Words others;
  for (auto word = words.cbegin(); word != words.cend(); ++word) {
    if (name_at(*word) == name) {
      value = value_at(word, words.cend());
    } else {
      others.push_back(*word);
    }
  }
  words = std::move(others);
  return value;
}

bool take_flag(Words& words, std::string_view name) { return std::erase(words, name) > 0; }

std::string options_entry(const std::vector<session::Setting>& settings) {
  std::vector<session::Setting> all = session::parse_options(variable(session::kOptionsVariable));
  all.insert(all.end(), settings.begin(), settings.end());
  return fmt::format("{}={}", session::kOptionsVariable, session::encode_options(all));
}

std::vector<OptionGroup> run_option_groups() {
  std::vector<OptionGroup> groups;
  for (const session::OptionInfo& option : session::option_table()) {
    if (groups.empty() || groups.back().title != option.group) groups.push_back({std::string(option.group), {}});
    groups.back().options.push_back(
        {fmt::format("--{}", option.name), std::string(option.value_name), std::string(option.help)});
  }
  return groups;
}

OptionGroup compiler_option_group() {
  return {"Compiler (nvcc's other flags are accepted too)",
          {
              {"--cccl", "VERSION|DIR",
               "Use this major version (1, 2 or 3) of Thrust, CUB and libcu++, or those in this folder"},
              {"--compile-kernels", "WHEN",
               "build, launch, or auto (default): at its first launch if the file has much device code"},
              {"-I", "DIR", "Search this folder for headers"},
              {"-D", "NAME[=VALUE]", "Define a macro"},
              {"-O", "LEVEL", "Optimise host code (default 0); device code is checked alike at every level"},
              {"-arch", "sm_NN", "Choose __CUDA_ARCH__ (default sm_90)"},
              {"-std", "c++NN", "The C++ standard (default c++17)"},
              {"-rdc", "true", "Let device code use definitions from other files"},
              {"-G", "", "Keep device code's variables for a debugger"},
              {"--default-stream", "KIND", "legacy or per-thread"},
              {"-v", "", "Print each step that is not found in the cache"},
          }};
}

}  // namespace warpsan::cli
