#include "detectors/report/variants.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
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

auto identity_of(const Finding& variant) {
  return std::tuple(kernels_of(variant), variable_of(variant), lines_at_fault(variant));
}

// Each that is left has the count of all its repeats, and the wording of the most severe.
std::vector<Finding> without_repeats(std::vector<Finding> variants) {
  std::vector<Finding> distinct;
  std::map<decltype(identity_of(variants.front())), std::size_t> index_of;
  for (Finding& variant : variants) {
    const auto [entry, is_new] = index_of.try_emplace(identity_of(variant), distinct.size());
    if (is_new) {
      distinct.push_back(std::move(variant));
      continue;
    }
    Finding& same = distinct[entry->second];
    const std::uint64_t count = same.count + variant.count;
    if (variant.severity > same.severity) same = std::move(variant);
    same.count = count;
  }
  return distinct;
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

Finding fold(std::vector<Finding> variants) {
  WARPSAN_CHECK(!variants.empty());
  std::uint64_t count = 0, count_when_shown = 0;
  bool lists_variants = true;
  for (const Finding& variant : variants) {
    WARPSAN_CHECK(variant.variants.empty());
    count += variant.count;
    count_when_shown = std::max(count_when_shown, variant.count_when_shown);
    lists_variants = lists_variants && variant.lists_variants;
  }
  variants = without_repeats(std::move(variants));

  // The first of the most severe variants speaks for the finding.
  const auto speaker = std::ranges::max_element(variants, {}, &Finding::severity);
  Finding finding = std::move(*speaker);
  variants.erase(speaker);
  finding.variants = std::move(variants);
  finding.count = count;
  finding.count_when_shown = count_when_shown;
  finding.lists_variants = lists_variants;
  return finding;
}

}  // namespace warpsan::report
