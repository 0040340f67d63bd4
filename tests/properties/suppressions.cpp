// Properties of suppression files.
#include "detectors/report/suppression.h"
#include "tests/properties/property.h"

namespace warpsan::properties {
namespace {

using report::Suppression;

std::vector<Suppression> load_rules(std::string_view text) { return Suppression::load(save("test.supp", text)); }

void a_rule_hides_what_it_names_and_nothing_else(Choices& choices) {
  const std::string kernel = choices.awkward_word();
  const std::string file = choices.awkward_word();
  const std::string variable = choices.awkward_word();
  report::Finding finding;
  finding.kind = report::Kind::race;
  finding.kernel = kernel;
  finding.details["variable"] = variable;
  finding.locations = {{.file = "/src/" + file, .line = 7}};

  // One condition may be made false.
  const std::uint64_t wrong = choices.up_to(7);
  Words conditions = {"kernel=" + kernel + (wrong == 0 ? "x" : ""), "variable=" + variable + (wrong == 1 ? "?" : ""),
                      "file=" + file + (wrong == 2 ? ":8" : choices.one_of({"", ":7", "*"}))};
  std::ranges::rotate(conditions, conditions.begin() + static_cast<int>(choices.up_to(2)));
  std::string rule = wrong == 3 ? "leak" : choices.one_of({"race", "kind=race", "*", ""});
  for (const std::string& condition : conditions) {
    rule += choices.one_of({" ", "\t", "   "});
    rule += choices.quoted(condition);
  }
  Words lines(choices.up_to(2), choices.one_of({"", "# it's a comment"}));
  lines.push_back(rule + choices.one_of({"", " # why"}));

  const std::string text = choices.file_of(lines);
  const std::vector<Suppression> rules = load_rules(text);
  require(rules.size() == 1, "one line is one rule", text);
  require(rules[0].rule().origin == "test.supp:" + std::to_string(lines.size()), "a rule knows its line", text);
  require(rules[0].matches(finding) == (wrong > 3), "a rule matches only if all of its conditions hold", text);
}

void any_text_gives_rules_or_a_usage_error(Choices& choices) {
  const std::string text =
      choices.noise_with({"race", "race ", "*", "kind=", " kernel=", " file=", " fingerprint=", "a", ":", "=", " ",
                          "\n", "\r", "#", "\"", "'", "\\", "["},
                         10);
  std::vector<Suppression> rules;
  if (const auto error = usage_error_of([&] { rules = load_rules(text); }))
    require_names_line(*error, "test.supp", text);
  for (const Suppression& rule : rules) {
    const std::vector<Suppression> again = load_rules(rule.rule().text);
    require(again.size() == 1 && again[0].rule().text == rule.rule().text, "a rule that a report quotes reads back",
            text);
  }
}

}  // namespace

std::vector<Property> suppressions_properties() {
  return {a_rule_hides_what_it_names_and_nothing_else, any_text_gives_rules_or_a_usage_error};
}

}  // namespace warpsan::properties
