// JUnit XML: a case for each finding and one for each process, so that a clean run shows as a pass and not as nothing.
#include <fmt/core.h>

#include <map>

#include "detectors/report/formats.h"
#include "detectors/report/names.h"
#include "emu/support/files.h"
#include "emu/support/unicode.h"

namespace warpsan::report {
namespace {

class Suite {
 public:
  explicit Suite(std::string directory) : style_{.directory = std::move(directory)} {}

  void add(const Finding& finding) {
    const std::string text = to_text(finding, style_);
    add_case(finding, finding.severity == Severity::error
                          ? verdict("failure", name_of(finding.kind), finding.message, text)
                          : fmt::format("<system-out>{}</system-out>", escape_markup(text)));
  }

  void add_hidden(const Finding& finding, std::string_view reason) {
    ++verdicts_["skipped"];
    add_case(finding, fmt::format(R"(<skipped message="{}"/>)", reason));
  }

  void add(const Process& process) {
    const std::string text = to_text(process, style_);
    const char* element = process.end == Process::End::stopped ? "skipped" : "error";
    add_case("run", process.program,
             text.empty() ? "" : verdict(element, "incomplete", text.substr(0, text.find('\n')), text));
  }

  void add_unchecked() {
    add_case("run", "something was checked",
             verdict("failure", "unchecked", "no launch and no Thrust call was checked", ""));
  }

  [[nodiscard]] std::string document() {
    const std::string totals = fmt::format(R"(name="warpsan" tests="{}" failures="{}" errors="{}")", tests_,
                                           verdicts_["failure"], verdicts_["error"]);
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0} skipped="{1}">
{2}  </testsuite>
</testsuites>
)",
                       totals, verdicts_["skipped"], cases_);
  }

 private:
  std::string verdict(const std::string& element, std::string_view type, std::string_view message,
                      std::string_view text) {
    ++verdicts_[element];
    return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", element, type, escape_markup(message),
                       escape_markup(text));
  }

  void add_case(const Finding& finding, const std::string& content) {
    std::string name(name_of(finding.kind));
    if (!finding.kernel.empty()) name += " in " + finding.kernel;
    if (!finding.locations.empty() && !finding.locations.front().file.empty()) {
      const Location& at = finding.locations.front();
      name += fmt::format(" at {}:{}", display_path(at.file, style_.directory), at.line);
    }
    add_case(name_of(finding.kind), name, content);
  }

  // Viewers fold cases of one name together.
  void add_case(std::string_view group, std::string name, const std::string& content) {
    const unsigned uses = ++names_[name];
    if (uses > 1) name += fmt::format(" ({})", uses);
    ++tests_;
    cases_ += fmt::format("    <testcase classname=\"warpsan.{}\" name=\"{}\">{}</testcase>\n", group,
                          escape_markup(name), content);
  }

  TextStyle style_;
  std::string cases_;
  unsigned tests_ = 0;
  std::map<std::string, unsigned> verdicts_;
  std::map<std::string, unsigned> names_;
};

}  // namespace

std::string to_junit(const Outcome& outcome, const std::string& directory) {
  Suite suite(directory);
  for (const Finding& finding : outcome.findings) suite.add(finding);
  for (const Finding& finding : outcome.suppressed) suite.add_hidden(finding, "suppressed");
  for (const Finding& finding : outcome.baselined) suite.add_hidden(finding, "in the baseline");
  for (const Process& process : outcome.processes) suite.add(process);
  if (outcome.fails_as_unchecked()) suite.add_unchecked();
  return suite.document();
}

}  // namespace warpsan::report
