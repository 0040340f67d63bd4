#include "detectors/report/access_patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "emu/support/files.h"
#include "emu/support/strings.h"

namespace warpsan::report {
namespace {

auto row_key(const AccessPattern& pattern) {
  return std::tie(pattern.file, pattern.line, pattern.space, pattern.access);
}

// With one decimal, unless that is 0.
std::string quotient(std::uint64_t total, std::uint64_t count) {
  std::string text = fmt::format("{:.1f}", static_cast<double>(total) / static_cast<double>(std::max(count, 1UL)));
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

}  // namespace

AccessCost& AccessCost::operator+=(const AccessCost& other) {
  requests += other.requests;
  lanes += other.lanes;
  used += other.used;
  needed += other.needed;
  return *this;
}

void AccessPatterns::add(const AccessPattern& pattern) {
  const auto place = std::ranges::lower_bound(lines, row_key(pattern), {}, row_key);
  if (place != lines.end() && row_key(*place) == row_key(pattern)) {
    place->cost += pattern.cost;
  } else {
    lines.insert(place, pattern);
  }
}

void AccessPatterns::add(const AccessPatterns& other) {
  measured = measured || other.measured;
  for (const AccessPattern& pattern : other.lines) add(pattern);
  for (const std::string& gap : other.gaps) {
    if (std::ranges::find(gaps, gap) == gaps.end()) gaps.push_back(gap);
  }
}

std::string verdict_on(const AccessPattern& pattern) {
  const AccessCost& cost = pattern.cost;
  const std::string excess = quotient(cost.used, cost.needed);
  if (cost.used <= cost.needed || excess == "1") return "";
  return pattern.space == "shared" ? excess + "-way bank conflict" : excess + " times the sectors";
}

std::vector<std::vector<std::string>> to_table(const AccessPatterns& patterns, const std::string& directory) {
  std::vector<std::vector<std::string>> table = {{"line", "access", "requests", "lanes", "used", "needed", "waste"}};
  for (const AccessPattern& each : patterns.lines) {
    const AccessCost& cost = each.cost;
    table.push_back({fmt::format("{}:{}", display_path(each.file, directory), each.line),
                     each.space + ' ' + each.access, grouped(cost.requests), quotient(cost.lanes, cost.requests),
                     counted(cost.used, each.space == "shared" ? "wavefront" : "sector"), grouped(cost.needed),
                     verdict_on(each)});
  }
  return table;
}

}  // namespace warpsan::report
