// The report that people read, in the shape of a compiler's diagnostics so that editors can follow it.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "detectors/report/formats.h"
#include "detectors/report/names.h"
#include "detectors/report/painter.h"
#include "detectors/report/sources.h"
#include "detectors/report/variants.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"

namespace warpsan::report {
namespace {

constexpr std::size_t kMostCallers = 12;

class TextReport {
 public:
  explicit TextReport(const TextStyle& style) : style_(style), out_(style) {}

  [[nodiscard]] std::string text() const { return out_.text(); }

  void add(const Finding& finding) {
    const Ink ink = finding.severity == Severity::error ? Ink::red : Ink::magenta;
    const Location first = finding.locations.empty() ? Location{} : finding.locations.front();
    heading(first, name_of(finding.severity), ink);
    out_.put(finding.message, Ink::bold).put(fmt::format(" [{}]\n", name_of(finding.kind)));
    body(first, ink);
    for (std::size_t index = 1; index < finding.locations.size(); ++index) {
      const Location& location = finding.locations[index];
      heading(location, "note", Ink::cyan);
      out_.put(location.note.empty() ? name_of(location.role) : location.note).put("\n");
      body(location, Ink::cyan);
    }
    out_.table(finding.table);
    out_.paragraph("why:", finding.why);
    out_.paragraph("hint:", finding.hint);
    out_.paragraph("seen:", seen(finding));
  }

  void add(const Process& process) {
    const std::string who = process.program.empty() ? "the program" : fmt::format("'{}'", process.program);
    switch (process.end) {
      case Process::End::exit: return;
      case Process::End::signal:
        note(fmt::format("{} {}, so the rest of it was not checked", who, process.reason));
        return;
      case Process::End::finding:
        note(fmt::format("{} could not go on{}{}", who, process.reason.empty() ? "" : ": ", process.reason));
        return;
      case Process::End::stopped:
        note(fmt::format("{} was stopped {}, so this report is partial: the rest of the run went unchecked", who,
                         process.reason));
        return;
      case Process::End::unsupported:
        stop(process, "unsupported");
        out_.paragraph("why:", "this is a gap in warpsan, not a fault in the program. The run stopped here.");
        return;
      case Process::End::internal:
        stop(process, "internal error");
        out_.paragraph("why:", "this is a fault in warpsan. Please report it, with the program that caused it.");
        return;
      case Process::End::unstarted:
        heading({}, "error", Ink::red);
        out_.put(fmt::format("{} was not checked: {}\n", who, process.reason));
        return;
      case Process::End::unfinished:
        heading({}, "error", Ink::red);
        out_.put(
            fmt::format("{} (process {}) left no final report: it was killed, or is still running\n", who, process.id));
        return;
    }
  }

  void add(const Outcome& outcome) {
    add_findings(outcome);
    for (const Process& process : outcome.processes) add(process);
    if (outcome.access_patterns.measured) access_patterns(outcome.access_patterns);
    notes_on_what_was_hidden(outcome);
    if (outcome.fails_as_unchecked()) {
      heading({}, "error", Ink::red);
      out_.put("no launch and no Thrust call was checked, and --fail-if-unchecked is set\n");
    }
    closing_line(outcome);
  }

 private:
  // Those that were shown as they were found get only a line, and only if there is more to say.
  void add_findings(const Outcome& outcome) {
    const auto was_shown = [](const Finding& finding) { return finding.count_when_shown != 0; };
    std::size_t shown = std::ranges::count_if(outcome.findings, was_shown), left_out = 0;
    std::size_t errors_shown = std::ranges::count_if(
        outcome.findings, [&](const Finding& each) { return was_shown(each) && each.severity == Severity::error; });
    for (const Finding& finding : outcome.findings) {
      if (was_shown(finding)) continue;
      const bool is_error = finding.severity == Severity::error;
      if (style_.max_findings != 0 && (is_error ? errors_shown : shown) >= style_.max_findings) {
        ++left_out;
        continue;
      }
      ++shown;
      errors_shown += is_error ? 1 : 0;
      add(finding);
      out_.put("\n");
    }
    for (const Finding& finding : outcome.findings) {
      if (!was_shown(finding) || finding.count <= finding.count_when_shown) continue;
      heading(finding.locations.empty() ? Location{} : finding.locations.front(), "note", Ink::cyan);
      out_.put(fmt::format("this {}, shown above, was seen {} times in all{}\n", name_of(finding.kind),
                           grouped(finding.count), elsewhere(finding)));
    }
    if (outcome.shown_and_withdrawn != 0)
      note(counted(outcome.shown_and_withdrawn, "read") +
           " of unwritten memory, shown above, proved to be part of a race");
    if (left_out != 0) note(counted(left_out, "more finding") + " not shown; --max-findings 0 shows all");
  }

  [[nodiscard]] std::string place(const std::string& file, unsigned line, unsigned column) const {
    std::string text = display_path(file, style_.directory);
    if (line != 0) text += fmt::format(":{}", line);
    if (line != 0 && column != 0) text += fmt::format(":{}", column);
    return text;
  }

  void heading(const Location& at, std::string_view level, Ink ink) {
    out_.put((at.file.empty() ? "warpsan" : place(at.file, at.line, at.column)) + ':', Ink::bold).put(" ");
    out_.put(std::string(level) + ':', ink).put(" ");
  }

  void body(const Location& location, Ink ink) {
    out_.excerpt(location, ink);
    const std::vector<StackFrame> frames = user_frames(location);
    for (std::size_t index = 1; index < frames.size() && index <= kMostCallers; ++index) {
      const StackFrame& caller = frames[index];
      const std::string& callee = frames[index - 1].function;
      out_.put(fmt::format("      = {}called from {}{}\n", callee.empty() ? "" : fmt::format("in '{}', ", callee),
                           caller.function.empty() ? "" : fmt::format("'{}' at ", caller.function),
                           place(caller.file, caller.line, caller.column)));
    }
    if (frames.size() > kMostCallers + 1) {
      out_.put(fmt::format("      = and {}\n", counted(frames.size() - kMostCallers - 1, "more caller")));
    }
  }

  // Such as ", also on 'total' and in 2 other kernels". Empty for a finding without variants.
  static std::string elsewhere(const Finding& finding) {
    constexpr std::size_t kMostNamedVariables = 4;
    std::set<std::string> variables, kernels;
    for (const Finding& variant : finding.variants) {
      variables.insert(variable_of(variant));
      kernels.insert(variant.kernel);
    }
    for (const std::string& known : {std::string(), variable_of(finding)}) variables.erase(known);
    for (const std::string& known : {std::string(), finding.kernel}) kernels.erase(known);
    std::vector<std::string> places;
    if (variables.size() > kMostNamedVariables) {
      places.push_back("on " + counted(variables.size(), "other variable"));
    } else {
      for (const std::string& name : variables) places.push_back(fmt::format("on '{}'", name));
    }
    if (!kernels.empty()) places.push_back("in " + counted(kernels.size(), "other kernel"));
    return places.empty() ? "" : ", also " + listed(places);
  }

  static std::string seen(const Finding& finding) {
    std::string text = finding.seen;
    if (text.empty() && finding.count > 1)
      text = fmt::format("{} times{}; one is shown.", grouped(finding.count), elsewhere(finding));
    if (finding.seed != 0) text += fmt::format("{}Schedule seed: {}.", text.empty() ? "" : " ", finding.seed);
    return text;
  }

  void note(const std::string& text) {
    heading({}, "note", Ink::cyan);
    out_.put(text).put("\n");
  }

  void stop(const Process& process, std::string_view level) {
    heading(process.where, level, Ink::red);
    out_.put(process.reason, Ink::bold).put("\n");
    body(process.where, Ink::red);
  }

  void access_patterns(const AccessPatterns& patterns) {
    out_.put("Access patterns", Ink::bold).put(patterns.lines.empty() ? ": no access was measured\n" : "\n");
    if (!patterns.lines.empty()) out_.table(to_table(patterns, style_.directory));
    for (const std::string& gap : patterns.gaps) note(gap);
    out_.put("\n");
  }

  void notes_on_what_was_hidden(const Outcome& outcome) {
    for (const SuppressionRule& rule : outcome.rules) {
      const std::uint64_t hidden = outcome.hidden_by(rule);
      heading({.file = rule.origin}, "note", Ink::cyan);
      out_.put(hidden == 0 ? fmt::format("unused suppression '{}'\n", rule.text)
                           : fmt::format("suppression '{}' hid {}\n", rule.text, counted(hidden, "finding")));
    }
    if (!outcome.omitted_checks.empty()) {
      const bool most_are_off = 2 * outcome.omitted_checks.size() > kKinds.size();
      std::vector<std::string> names;
      for (const KindInfo& info : kKinds) {
        if (outcome.omitted_checks.contains(info.kind) != most_are_off) names.emplace_back(info.name);
      }
      const char* except = names.empty() ? "every check" : "every check but ";
      note(fmt::format("--checks turned off {}{}", most_are_off ? except : "", listed(names)));
    }
    if (outcome.coverage.skipped_launches > 0) {
      note("--kernel left " + counted(outcome.coverage.skipped_launches, "launch", "launches") + " unchecked");
    }
  }

  void verdict(const Outcome& outcome) {
    std::vector<std::string> counts;
    for (const Severity severity : {Severity::error, Severity::warning}) {
      if (outcome.count(severity) > 0) counts.push_back(counted(outcome.count(severity), name_of(severity)));
    }
    if (!counts.empty()) {
      out_.put(listed(counts), outcome.count(Severity::error) > 0 ? Ink::red : Ink::magenta);
      out_.put(outcome.complete() ? "" : " in an incomplete run");
    } else if (!outcome.complete()) {
      out_.put("incomplete run", Ink::magenta);
    } else if (!outcome.checked_something()) {
      out_.put("no device code was checked", Ink::magenta);
    } else {
      out_.put("no errors", Ink::green);
    }

    std::vector<std::string> hidden;
    if (!outcome.suppressed.empty()) hidden.push_back(grouped(outcome.suppressed.size()) + " suppressed");
    if (!outcome.baselined.empty()) hidden.push_back(grouped(outcome.baselined.size()) + " in the baseline");
    if (outcome.expected > 0) hidden.push_back(grouped(outcome.expected) + " expected by tests");
    if (!hidden.empty()) out_.put(fmt::format(" ({})", listed(hidden)));
  }

  void closing_line(const Outcome& outcome) {
    const Coverage& coverage = outcome.coverage;
    std::vector<std::string> checked = {counted(coverage.launches, "launch", "launches"),
                                        counted(coverage.thrust_calls, "Thrust call")};
    if (coverage.launches > 0) checked.front() += fmt::format(" ({})", counted(coverage.threads, "thread"));
    if (coverage.library_calls > 0) checked.push_back(counted(coverage.library_calls, "library call"));
    if (coverage.copies > 0) checked.push_back(counted(coverage.copies, "copy", "copies"));
    out_.put("warpsan:", Ink::bold).put(" ");
    verdict(outcome);
    out_.put("; checked " + listed(checked));
    if (outcome.processes.size() > 1) out_.put(" in " + counted(outcome.processes.size(), "run"));
    out_.put("\n");
  }

  TextStyle style_;
  Painter out_;
};

template <typename Part>
std::string render(const Part& part, const TextStyle& style) {
  TextReport report(style);
  report.add(part);
  return report.text();
}

}  // namespace

std::string to_text(const Finding& finding, const TextStyle& style) { return render(finding, style); }
std::string to_text(const Process& process, const TextStyle& style) { return render(process, style); }
std::string to_text(const Outcome& outcome, const TextStyle& style) { return render(outcome, style); }

}  // namespace warpsan::report
