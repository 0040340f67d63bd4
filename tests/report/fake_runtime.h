#pragma once

#include "detectors/report/finding.h"

namespace fake_runtime {

void launch();
void find(warpsan::report::Kind kind, warpsan::report::Severity severity, unsigned line);
// Lets a test crash inside the runtime's own code.
void store(volatile int* target);
// Or break an invariant there.
void check_positive(int number);

}  // namespace fake_runtime
