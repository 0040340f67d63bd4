#include "detectors/report/ledger.h"

#include <fmt/core.h>

#include <algorithm>

#include "detectors/report/names.h"
#include "emu/support/strings.h"

namespace warpsan::report {
namespace {

std::string key_of(const Finding& finding) {
  std::string key = fmt::format("{} {}", name_of(finding.kind), without_numbers(finding.message));
  for (const Location& at : finding.locations) key += fmt::format("\n{}:{}:{}", at.file, at.line, at.column);
  return key;
}

}  // namespace

void Ledger::add(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) counts_[key_of(finding)] += finding.count;
}

std::vector<Finding> Ledger::surplus(std::vector<Finding> findings) const {
  std::map<std::string, std::uint64_t> unspent = counts_;
  std::vector<Finding> fresh;
  for (Finding& finding : findings) {
    std::uint64_t& recorded = unspent[key_of(finding)];
    const std::uint64_t old = std::min(recorded, finding.count);
    recorded -= old;
    finding.count -= old;
    if (old == 0 || finding.count > 0) fresh.push_back(std::move(finding));
  }
  return fresh;
}

}  // namespace warpsan::report
