#include "detectors/report/variants.h"

#include <algorithm>
#include <set>
#include <utility>

#include "detectors/report/sources.h"
#include "emu/support/assertion.h"

namespace warpsan::report {
namespace {

std::string detail_of(const Finding& finding, const char* key) {
  const auto found = finding.details.find(key);
  return found != finding.details.end() ? found->second : "";
}

// The schedule decides which access of a race comes second.
std::set<std::string> kernels_of(const Finding& finding) { return {finding.kernel, detail_of(finding, kOtherKernel)}; }

std::set<std::pair<std::string, unsigned>> lines_at_fault(const Finding& finding) {
  std::set<std::pair<std::string, unsigned>> lines;
  for (const Location* location : guilty_locations(finding)) lines.emplace(location->file, location->line);
  return lines;
}

bool is_same_variant(const Finding& one, const Finding& other) {
  return kernels_of(one) == kernels_of(other) && variable_of(one) == variable_of(other) &&
         lines_at_fault(one) == lines_at_fault(other);
}

}  // namespace

std::string variable_of(const Finding& finding) { return detail_of(finding, "variable"); }

std::vector<Finding> unfold(Finding finding) {
  std::vector<Finding> variants = std::exchange(finding.variants, {});
  for (Finding& variant : variants) {
    finding.count -= std::min(variant.count, finding.count);
    variant.fingerprint = finding.fingerprint;
  }
  variants.insert(variants.begin(), std::move(finding));
  return variants;
}

void fold_into(Finding& into, Finding variant) {
  WARPSAN_CHECK(variant.variants.empty());
  const std::uint64_t total = into.count + variant.count;
  const std::uint64_t when_shown = std::max(into.count_when_shown, variant.count_when_shown);
  const bool lists_variants = into.lists_variants && variant.lists_variants;
  const auto same =
      std::ranges::find_if(into.variants, [&](const Finding& each) { return is_same_variant(each, variant); });
  if (is_same_variant(into, variant)) {
    if (variant.severity > into.severity) {
      variant.variants = std::move(into.variants);
      into = std::move(variant);
    }
  } else {
    if (same != into.variants.end()) {
      const std::uint64_t count = same->count + variant.count;
      if (variant.severity <= same->severity) variant = std::move(*same);
      variant.count = count;
      into.variants.erase(same);
    }
    // The most severe variant speaks for the finding.
    if (variant.severity > into.severity) {
      std::vector<Finding> others = unfold(std::exchange(into, std::move(variant)));
      into.variants = std::move(others);
    } else {
      into.variants.push_back(std::move(variant));
    }
  }
  into.count = total;
  into.count_when_shown = when_shown;
  into.lists_variants = lists_variants;
}

Finding fold(std::vector<Finding> variants) {
  WARPSAN_CHECK(!variants.empty());
  Finding finding = std::move(variants.front());
  for (std::size_t index = 1; index < variants.size(); ++index) fold_into(finding, std::move(variants[index]));
  return finding;
}

}  // namespace warpsan::report
