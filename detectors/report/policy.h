// Decides which findings count.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "detectors/report/options.h"
#include "detectors/report/outcome.h"
#include "detectors/report/suppression.h"

namespace warpsan::report {

class Policy {
 public:
  // Reads the suppressions and the baseline. Throws UsageError.
  explicit Policy(PolicyOptions options);

  [[nodiscard]] bool selects_kernel(std::string_view name) const;

  // The findings must have their fingerprints. Applying a policy again changes nothing.
  void apply(Outcome& outcome) const;

 private:
  // What the baseline has for one fingerprint.
  struct Known {
    Severity severity = Severity::warning;
    std::set<std::string> variables;
    bool on_any_variable = false;  // the baseline does not say which it was found on
  };

  void add_to_baseline(const Finding& finding);
  [[nodiscard]] bool is_in_baseline(const Finding& variant) const;
  [[nodiscard]] bool selects(const Finding& variant) const;
  void file_away(Finding finding, Outcome& outcome) const;

  PolicyOptions options_;
  std::vector<Suppression> suppressions_;
  std::map<std::string, Known> baseline_;  // by fingerprint
};

}  // namespace warpsan::report
