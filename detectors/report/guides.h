// What each kind of finding means and what to do about it, for a reader who has only a code scanning service's page.
#pragma once

#include <string_view>

#include "detectors/report/finding.h"

namespace warpsan::report {

// Plain sentences, with no markup.
struct Guide {
  std::string_view description;
  std::string_view advice;
  Severity usual_severity = Severity::error;
};

// A kind that has none of its own gets its summary.
Guide guide_for(Kind kind);

}  // namespace warpsan::report
