// Properties of WARPSAN_OPTIONS and warpsan.conf.
#include <filesystem>

#include "detectors/session/options/option_table.h"
#include "tests/properties/property.h"

namespace warpsan::properties {
namespace {

using session::Setting;

// Settings of each type, in any order and with repeats, and the options that they should give.
struct Settings {
  std::vector<Setting> list;
  session::Options expected;

  explicit Settings(Choices& choices) {
    for (auto count = choices.up_to(6); count > 0; --count) {
      const std::string name = choices.one_of({"seed", "stats", "kernel", "json", "trace-limit"});
      std::string value = choices.awkward_word() + "z";
      if (name == "seed") {
        expected.seed = choices.up_to(UINT64_MAX);
        value = std::to_string(expected.seed);
      } else if (name == "stats") {
        expected.stats = choices.flip();
        value = expected.stats ? choices.one_of({"", "1", "true", "on"}) : choices.one_of({"0", "false", "no"});
      } else if (name == "kernel") {
        expected.policy.kernels.push_back(value);
      } else if (name == "json") {
        expected.output.json = std::filesystem::absolute(value);
      } else {
        expected.trace.limit_bytes = choices.up_to(1000) << 20U;
        value = std::to_string(expected.trace.limit_bytes >> 20U) + choices.one_of({"M", "m"});
      }
      list.push_back({name, value});
    }
  }

  [[nodiscard]] bool give(const session::Options& options) const {
    return options.seed == expected.seed && options.stats == expected.stats &&
           options.policy.kernels == expected.policy.kernels && options.output.json == expected.output.json &&
           options.trace.limit_bytes == expected.trace.limit_bytes;
  }
};

session::Options load_configuration(std::string_view text) {
  return session::load_options({{"config", save("test.conf", text)}});
}

void encoded_settings_read_back(Choices& choices) {
  std::vector<Setting> settings(choices.up_to(4));
  for (Setting& setting : settings) {
    setting.name = session::option_table()[choices.up_to(session::option_table().size() - 1)].name;
    setting.value = choices.noise_with({"a", " ", "\n", "\"", "'", "\\", "#", "--", "=", ":seed=1"}, 8);
    std::erase(setting.value, '\0');
  }
  const std::string text = session::encode_options(settings);
  require(session::parse_options(text) == settings, "a child reads the settings that its parent encoded", text);
}

void the_variable_takes_every_spelling(Choices& choices) {
  const Settings settings(choices);
  std::string text;
  bool may_join = false;  // as in "seed=1:stats=0"
  for (auto [name, value] : settings.list) {
    if (choices.flip()) std::ranges::replace(name, '-', '_');
    const bool has_dashes = choices.flip();
    const bool is_joined = may_join && !has_dashes && !value.empty() && choices.flip();
    text += is_joined ? ":" : choices.one_of({" ", "\t ", "\r\n", " # it's a comment\n"});
    text += (has_dashes ? "--" : "") + name;
    if (!value.empty()) text += has_dashes && name != "stats" && choices.flip() ? " " : "=";
    if (!value.empty()) text += choices.quoted(value);
    may_join = !has_dashes;
  }
  session::Options options;
  for (const Setting& setting : session::parse_options(text)) session::apply_setting(options, setting);
  require(settings.give(options), "spelling does not change the options", text);
}

void the_file_takes_every_layout(Choices& choices) {
  const Settings settings(choices);
  Words lines;
  for (const auto& [name, value] : settings.list) {
    if (choices.flip()) lines.push_back(choices.one_of({"", "# seed = 'x", "#", "\u00A0"}));
    std::string& line = lines.emplace_back(choices.one_of({"", "--"}) + name);
    if (!value.empty()) line += choices.one_of({"=", " = ", "\u00A0=\u00A0", "\t=\t"});
    if (!value.empty()) line += choices.quoted(value);
    line += choices.one_of({"", " # a comment", "\u00A0# pasted", " # it's = 1"});
  }
  const std::string text = choices.file_of(lines);
  require(settings.give(load_configuration(text)), "layout does not change the options", text);
}

void any_text_gives_options_or_a_usage_error(Choices& choices) {
  const std::string text = choices.noise_with({"seed=",
                                               "timeout=",
                                               "checks=",
                                               "trace-line=",
                                               "trace-block=",
                                               "trace-limit=",
                                               "json=",
                                               "stats",
                                               "--",
                                               " ",
                                               "\n",
                                               "=",
                                               ":",
                                               ",",
                                               "-",
                                               "#",
                                               "\"",
                                               "'",
                                               "\\",
                                               "1",
                                               "99999999999999999999",
                                               "G",
                                               "nan",
                                               "race",
                                               "all"},
                                              10);
  const auto in_variable = usage_error_of([&] {
    for (const Setting& setting : session::parse_options(text)) session::validate(setting);
  });
  require(in_variable != "", "an error has a message", text);
  if (const auto in_file = usage_error_of([&] { load_configuration(text); }))
    require_names_line(*in_file, "test.conf", text);
}

}  // namespace

std::vector<Property> options_properties() {
  return {encoded_settings_read_back, the_variable_takes_every_spelling, the_file_takes_every_layout,
          any_text_gives_options_or_a_usage_error};
}

}  // namespace warpsan::properties
