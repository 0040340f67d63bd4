// Takes an outcome through the policy to every output that the options ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detectors/report/formats.h"
#include "detectors/report/options.h"
#include "detectors/report/outcome.h"
#include "detectors/report/policy.h"

namespace warpsan::report {

class Publisher {
 public:
  // Reads the suppressions and baseline and tries each output path, so that a mistake is refused before the run and
  // not after it. No report may take the place of `trace_file`, which may be empty. Throws UsageError.
  Publisher(const OutputOptions& output, const PolicyOptions& policy, const std::string& trace_file);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  // The working directory when the publisher was made.
  [[nodiscard]] const std::string& directory() const { return directory_; }

  // For a forked child: its files get its process id in their names, so that they do not replace its parent's.
  void use_own_files();

  // Leaves a report in the report folder that publish() will replace, so that a killed process does not go unnoticed.
  void announce(const Process& process) const;

  // Returns the status that replaces the program's own, if any does. An output that fails does not stop the others.
  [[nodiscard]] std::optional<int> publish(Outcome outcome) const;

 private:
  void name_saved_report();
  [[nodiscard]] std::string path_for(const std::string& pattern) const;

  OutputOptions output_;
  Policy policy_;
  std::string directory_;
  std::string saved_report_;
  bool forked_ = false;
};

// How text should look on this file descriptor.
TextStyle style_for(int descriptor, const OutputOptions& output);

// Loads and merges JSON reports. A folder stands for the .json files in it and below it. Throws UsageError if a report
// cannot be read, or if there is none.
Outcome load_reports(const std::vector<std::string>& paths);

}  // namespace warpsan::report
