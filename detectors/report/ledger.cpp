#include "detectors/report/ledger.h"

#include <fmt/core.h>

#include <algorithm>

#include "detectors/report/names.h"
#include "detectors/report/variants.h"
#include "emu/support/strings.h"

namespace warpsan::report {
namespace {

std::string key_of(const Finding& finding) {
  std::string key = fmt::format("{} {} {} {}", name_of(finding.kind), finding.kernel, variable_of(finding),
                                without_numbers(finding.message));
  for (const Location& at : finding.locations) key += fmt::format("\n{}:{}:{}", at.file, at.line, at.column);
  return key;
}

}  // namespace

void Ledger::add(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    for (const Finding& variant : unfold(finding)) counts_[key_of(variant)] += variant.count;
  }
}

std::vector<Finding> Ledger::surplus(std::vector<Finding> findings) const {
  std::map<std::string, std::uint64_t> unspent = counts_;
  std::vector<Finding> fresh;
  for (Finding& finding : findings) {
    std::vector<Finding> variants;
    for (Finding& variant : unfold(std::move(finding))) {
      std::uint64_t& recorded = unspent[key_of(variant)];
      const std::uint64_t old = std::min(recorded, variant.count);
      recorded -= old;
      variant.count -= old;
      if (old == 0 || variant.count > 0) variants.push_back(std::move(variant));
    }
    if (!variants.empty()) fresh.push_back(fold(std::move(variants)));
  }
  return fresh;
}

}  // namespace warpsan::report
