#include "detectors/report/policy.h"

#include <algorithm>
#include <utility>

#include "detectors/report/formats.h"
#include "emu/support/strings.h"

namespace warpsan::report {
namespace {

void put_errors_first(std::vector<Finding>& findings) {
  std::vector<Finding> warnings;
  for (Finding& finding : std::exchange(findings, {})) {
    (finding.severity == Severity::error ? findings : warnings).push_back(std::move(finding));
  }
  std::ranges::move(warnings, std::back_inserter(findings));
}

}  // namespace

Policy::Policy(PolicyOptions options) : options_(std::move(options)) {
  for (const std::string& path : options_.suppressions) {
    std::ranges::move(Suppression::load(path), std::back_inserter(suppressions_));
  }
  if (options_.baseline.empty()) return;
  // What an earlier baseline hid is still known, so a report can replace the baseline that it was made with.
  const Outcome earlier = load_json(options_.baseline);
  for (const auto* findings : {&earlier.findings, &earlier.baselined}) {
    for (const Finding& finding : *findings) {
      baseline_[finding.fingerprint] = std::max(baseline_[finding.fingerprint], finding.severity);
    }
  }
}

bool Policy::selects_kernel(std::string_view name) const {
  return options_.kernels.empty() ||
         std::ranges::any_of(options_.kernels, [&](const std::string& each) { return matches_kernel(each, name); });
}

void Policy::file_away(Finding finding, Outcome& outcome) const {
  // The run ended there, so hiding these would leave a failure with no explanation.
  if (finding.kind == Kind::deadlock || finding.kind == Kind::timeout) {
    outcome.findings.push_back(std::move(finding));
    return;
  }
  if (options_.omitted_checks.contains(finding.kind)) return;
  if (!finding.kernel.empty() && !selects_kernel(finding.kernel)) return;

  const auto rule = std::ranges::find_if(suppressions_, [&](const Suppression& each) { return each.matches(finding); });
  const auto known = baseline_.find(finding.fingerprint);
  if (rule != suppressions_.end()) {
    finding.details[kSuppressedBy] = rule->rule().text;
    outcome.suppressed.push_back(std::move(finding));
  } else if (known != baseline_.end() && finding.severity <= known->second) {
    outcome.baselined.push_back(std::move(finding));
  } else {
    if (options_.warnings_as_errors) finding.severity = Severity::error;
    outcome.findings.push_back(std::move(finding));
  }
}

void Policy::apply(Outcome& outcome) const {
  for (Finding& finding : std::exchange(outcome.findings, {})) file_away(std::move(finding), outcome);
  put_errors_first(outcome.findings);
  for (const Suppression& suppression : suppressions_) add_rule(outcome, suppression.rule());
  outcome.omitted_checks.insert(options_.omitted_checks.begin(), options_.omitted_checks.end());
  outcome.must_check_something = outcome.must_check_something || options_.fail_if_unchecked;
}

}  // namespace warpsan::report
