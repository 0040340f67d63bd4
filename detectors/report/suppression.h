// Rules that hide known findings. docs/reports.md describes the file.
#pragma once

#include <string>
#include <vector>

#include "detectors/report/outcome.h"

namespace warpsan::report {

class Suppression {
 public:
  // Throws UsageError, naming the line, if the file is malformed.
  static std::vector<Suppression> load(const std::string& path);

  [[nodiscard]] bool matches(const Finding& finding) const;
  [[nodiscard]] const SuppressionRule& rule() const { return rule_; }

 private:
  struct Condition {
    bool (*holds)(const std::string& pattern, const Finding&);
    std::string pattern;
  };

  void add_condition(const std::string& word);

  SuppressionRule rule_;
  std::vector<Condition> conditions_;
};

}  // namespace warpsan::report
