// Decides which findings count.
#pragma once

#include <map>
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
  void file_away(Finding finding, Outcome& outcome) const;

  PolicyOptions options_;
  std::vector<Suppression> suppressions_;
  std::map<std::string, Severity> baseline_;  // by fingerprint
};

}  // namespace warpsan::report
