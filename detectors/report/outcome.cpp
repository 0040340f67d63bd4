#include "detectors/report/outcome.h"

#include <algorithm>
#include <map>

#include "detectors/report/variants.h"
#include "emu/abi/exit_status.h"
#include "emu/support/strings.h"

namespace warpsan::report {
namespace {

// One run can have several findings with one fingerprint, such as two rules broken by one Thrust call. Those stay
// apart: each earlier finding absorbs at most one newcomer, and those that are worded alike pair off first.
void merge_findings(std::vector<Finding>& into, const std::vector<Finding>& others) {
  std::multimap<std::string, std::size_t> unpaired;
  for (std::size_t index = 0; index < into.size(); ++index) unpaired.emplace(into[index].fingerprint, index);

  const auto pair_off = [&](const Finding& other, bool by_wording) {
    const auto [first, last] = unpaired.equal_range(other.fingerprint);
    const auto twin = std::find_if(first, last, [&](const auto& entry) {
      return !by_wording || without_numbers(into[entry.second].message) == without_numbers(other.message);
    });
    if (twin == last) return false;
    std::vector<Finding> variants = unfold(std::move(into[twin->second]));
    std::ranges::move(unfold(other), std::back_inserter(variants));
    into[twin->second] = fold(std::move(variants));
    unpaired.erase(twin);
    return true;
  };
  std::vector<const Finding*> rest;
  for (const Finding& other : others) {
    if (!pair_off(other, true)) rest.push_back(&other);
  }
  for (const Finding* other : rest) {
    if (!pair_off(*other, false)) into.push_back(*other);
  }
}

}  // namespace

std::uint64_t Outcome::count(Severity severity) const {
  return static_cast<std::uint64_t>(std::ranges::count(findings, severity, &Finding::severity));
}

std::uint64_t Outcome::hidden_by(const SuppressionRule& rule) const {
  return static_cast<std::uint64_t>(std::ranges::count_if(suppressed, [&](const Finding& finding) {
    const auto by = finding.details.find(kSuppressedBy);
    return by != finding.details.end() && by->second == rule.text;
  }));
}

bool Outcome::complete() const {
  return std::ranges::all_of(processes, [](const Process& process) { return process.end == Process::End::exit; });
}

std::optional<int> Outcome::failure_status() const {
  const auto any = [&](Process::End end) { return std::ranges::count(processes, end, &Process::end) > 0; };
  if (count(Severity::error) > 0 || any(Process::End::finding)) return exit_status::kFindings;
  if (any(Process::End::unsupported)) return exit_status::kUnsupported;
  if (any(Process::End::internal) || any(Process::End::unfinished)) return exit_status::kInternal;
  const auto unstarted = std::ranges::find(processes, Process::End::unstarted, &Process::end);
  if (unstarted != processes.end()) return unstarted->status;
  if (fails_as_unchecked()) return exit_status::kFindings;
  return std::nullopt;
}

int Outcome::status_of_endings() const {
  for (const Process& process : processes) {
    if (process.end == Process::End::signal) return process.status != 0 ? process.status : exit_status::kInternal;
    // Hiding the error does not check the rest of the run.
    if (process.end == Process::End::stopped && process.reason == kHaltedOnError) return exit_status::kFindings;
  }
  return 0;
}

void add_rule(Outcome& outcome, const SuppressionRule& rule) {
  if (std::ranges::count(outcome.rules, rule.text, &SuppressionRule::text) == 0) outcome.rules.push_back(rule);
}

void merge(Outcome& into, const Outcome& other) {
  merge_findings(into.findings, other.findings);
  merge_findings(into.suppressed, other.suppressed);
  merge_findings(into.baselined, other.baselined);
  for (const SuppressionRule& rule : other.rules) add_rule(into, rule);
  into.omitted_checks.insert(other.omitted_checks.begin(), other.omitted_checks.end());
  for (const auto& [name, field] : kCoverageFields) into.coverage.*field += other.coverage.*field;
  into.processes.insert(into.processes.end(), other.processes.begin(), other.processes.end());
  into.expected += other.expected;
  into.access_patterns.add(other.access_patterns);
  into.must_check_something = into.must_check_something || other.must_check_something;
}

}  // namespace warpsan::report
