// One fault in the source may show in several kernels, such as a template's instantiations, and on several variables.
// It is one finding, and each such pair is a *variant* of it. Options judge the variants one by one, so a suppression
// that names one variable leaves the same line's fault on another in the report.
#pragma once

#include <vector>

#include "detectors/report/finding.h"

namespace warpsan::report {

// Empty if the finding names none.
std::string variable_of(const Finding& finding);

// The finding's own variant and then the others, each with its own count and no variants. All have its fingerprint.
std::vector<Finding> unfold(Finding finding);

// The inverse of unfold(). There must be at least one. If the same variant comes twice, the more severe stays.
Finding fold(std::vector<Finding> variants);

}  // namespace warpsan::report
