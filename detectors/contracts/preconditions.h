// The report of a requirement, other than on overlap, that a call breaks.
#pragma once

#include <warpsan/contract.h>

#include <string>

#include "detectors/report/finding.h"

namespace warpsan::detect {

struct BrokenPrecondition {
  std::string message, rule, witness, hint;
  report::Severity severity = report::Severity::error;
};

// At the user's line of the call that this thread is making. One report is kept for each line and rule.
void report_broken_precondition(const Contract& contract, const BrokenPrecondition& broken);

}  // namespace warpsan::detect
