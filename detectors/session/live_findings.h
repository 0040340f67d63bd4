// Shows each finding on standard error while the program is still running, since one that was written for a GPU's sizes
// may run for hours. The report at the end then leaves it out.
//
// A finding is shown when the host next waits for the device, by which time its count means something, or after half a
// second if that is sooner.
#pragma once

#include "detectors/report/finding.h"
#include "detectors/session/options/options.h"

namespace warpsan::session {

// Whether the finding can be acted on before the run ends.
bool is_settled(const report::Finding& finding);

// Does nothing if the text report goes to a file, or a debugger shows the findings.
void show_findings_as_found(const Options& options);

// After this no more are shown, so that none comes both now and in the report.
void stop_showing_findings();

}  // namespace warpsan::session
