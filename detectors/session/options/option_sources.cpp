// Where settings come from: the configuration file and WARPSAN_OPTIONS.
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "detectors/session/options/option_table.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"

namespace warpsan::session {
namespace {

namespace fs = std::filesystem;

Setting split_setting(std::string_view text) {
  if (text.starts_with("--")) text.remove_prefix(2);
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return {lower_case(text), ""};
  return {lower_case(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

// People write "seed=1:json=a.json", as for the other sanitizers. A colon parts settings only where "option=" follows.
void add_joined_settings(std::string_view word, std::vector<Setting>& settings) {
  for (std::size_t colon = word.find(':'); colon != std::string_view::npos; colon = word.find(':', colon + 1)) {
    const std::size_t equals = word.find('=', colon);
    if (equals != std::string_view::npos &&
        find_option(lower_case(word.substr(colon + 1, equals - colon - 1))) != nullptr) {
      settings.push_back(split_setting(word.substr(0, colon)));
      word.remove_prefix(colon + 1);
      colon = 0;
    }
  }
  settings.push_back(split_setting(word));
}

std::string nearest_configuration() {
  std::error_code ignored;
  for (fs::path folder = fs::current_path(ignored);; folder = folder.parent_path()) {
    if (fs::is_regular_file(folder / kConfigurationFileName, ignored)) return folder / kConfigurationFileName;
    if (folder == folder.parent_path()) return {};
  }
}

void apply_configuration_line(Options& options, std::string_view line, const std::string& folder) {
  line = trim(line);
  const std::size_t equals = line.find('=');
  const std::vector<std::string> name = split_words(line.substr(0, equals));
  const bool has_value = equals < line.find('#');
  if (name.empty() && !has_value) return;  // a blank line or a comment
  if (name.size() != 1) throw UsageError("expected 'option = value'");
  Setting setting = split_setting(name.front());
  if (setting.name == "config") throw UsageError("a configuration file cannot name another");
  if (has_value) {
    for (const std::string& word : split_words(line.substr(equals + 1))) {
      setting.value += (setting.value.empty() ? "" : " ") + word;
    }
  }
  apply_setting(options, setting, folder);
}

void apply_configuration(Options& options, const std::string& path) {
  const std::string text = read_file(path);
  unsigned number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    try {
      apply_configuration_line(options, line, fs::path(path).parent_path());
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
}

std::vector<Setting> environment_settings() {
  const char* text = std::getenv(kOptionsVariable);
  try {
    std::vector<Setting> settings = parse_options(text == nullptr ? "" : text);
    for (const Setting& setting : settings) validate(setting);
    return settings;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", kOptionsVariable, error.what()));
  }
}

}  // namespace

std::string encode_options(const std::vector<Setting>& settings) {
  std::string text;
  for (const Setting& setting : settings) {
    text += fmt::format("{}--{}={}", text.empty() ? "" : " ", setting.name, quote_word(setting.value));
  }
  return text;
}

std::vector<Setting> parse_options(std::string_view text) {
  const std::vector<std::string> words = split_words(text);
  std::vector<Setting> settings;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    if (!word->starts_with("--")) {
      add_joined_settings(*word, settings);
    } else if (equals != std::string::npos) {
      settings.push_back({lower_case(word->substr(2, equals - 2)), word->substr(equals + 1)});
    } else {
      Setting& setting = settings.emplace_back(split_setting(*word));
      const OptionInfo* option = find_option(setting.name);
      const bool has_value = word + 1 != words.end() && !word[1].starts_with("--");
      if (option != nullptr && !option->is_flag() && has_value) setting.value = *++word;
    }
  }
  return settings;
}

Options load_options(const std::vector<Setting>& overrides) {
  std::vector<Setting> settings = environment_settings();
  settings.insert(settings.end(), overrides.begin(), overrides.end());

  std::string configuration = nearest_configuration();
  for (const Setting& setting : settings) {
    if (setting.name == "config") configuration = setting.value;
  }
  Options options;
  if (!configuration.empty()) apply_configuration(options, configuration);
  for (const Setting& setting : settings) apply_setting(options, setting);
  if (options.debugger && !options.trace.file.empty()) {
    throw UsageError("a run cannot be traced and debugged at once, because the debugger changes the schedule");
  }
  // Both need one order of events that a seed repeats.
  if (options.debugger || !options.trace.file.empty()) options.jobs = 1;
  return options;
}

}  // namespace warpsan::session
