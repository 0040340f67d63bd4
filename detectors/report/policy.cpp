#include "detectors/report/policy.h"

#include <algorithm>
#include <utility>

#include "detectors/report/formats.h"
#include "detectors/report/variants.h"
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
    for (const Finding& finding : *findings) add_to_baseline(finding);
  }
}

void Policy::add_to_baseline(const Finding& finding) {
  Known& known = baseline_[finding.fingerprint];
  known.severity = std::max(known.severity, finding.severity);
  known.on_any_variable = known.on_any_variable || !finding.lists_variants;
  for (const Finding& variant : unfold(finding)) known.variables.insert(variable_of(variant));
}

// Another instantiation of a template adds no fault, so kernels are not compared.
bool Policy::is_in_baseline(const Finding& variant) const {
  const auto found = baseline_.find(variant.fingerprint);
  if (found == baseline_.end() || variant.severity > found->second.severity) return false;
  return found->second.on_any_variable || found->second.variables.contains(variable_of(variant));
}

bool Policy::selects(const Finding& variant) const {
  const auto other = variant.details.find(kOtherKernel);
  return variant.kernel.empty() || selects_kernel(variant.kernel) ||
         (other != variant.details.end() && selects_kernel(other->second));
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

  std::vector<Finding> shown, baselined;
  std::map<const Suppression*, std::vector<Finding>> suppressed;
  for (Finding& variant : unfold(std::move(finding))) {
    if (!selects(variant)) continue;
    const auto rule =
        std::ranges::find_if(suppressions_, [&](const Suppression& each) { return each.matches(variant); });
    if (rule != suppressions_.end()) {
      variant.details[kSuppressedBy] = rule->rule().text;
      suppressed[&*rule].push_back(std::move(variant));
    } else if (is_in_baseline(variant)) {
      baselined.push_back(std::move(variant));
    } else {
      if (options_.warnings_as_errors) variant.severity = Severity::error;
      shown.push_back(std::move(variant));
    }
  }
  for (auto& [rule, variants] : suppressed) outcome.suppressed.push_back(fold(std::move(variants)));
  if (!baselined.empty()) outcome.baselined.push_back(fold(std::move(baselined)));
  if (!shown.empty()) outcome.findings.push_back(fold(std::move(shown)));
}

void Policy::apply(Outcome& outcome) const {
  for (Finding& finding : std::exchange(outcome.findings, {})) file_away(std::move(finding), outcome);
  put_errors_first(outcome.findings);
  for (const Suppression& suppression : suppressions_) add_rule(outcome, suppression.rule());
  outcome.omitted_checks.insert(options_.omitted_checks.begin(), options_.omitted_checks.end());
  outcome.must_check_something = outcome.must_check_something || options_.fail_if_unchecked;
}

}  // namespace warpsan::report
