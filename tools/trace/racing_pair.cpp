#include "tools/trace/racing_pair.h"

#include <fmt/format.h>

#include <algorithm>

#include "detectors/report/names.h"
#include "detectors/session/options/option_table.h"

namespace warpsan::trace {
namespace {

constexpr int kMostCandidates = 100'000;
constexpr std::int64_t kWidestAccess = 256;

std::optional<std::int64_t> detail(const report::Finding& finding, const std::string& key) {
  const auto found = finding.details.find(key);
  if (found == finding.details.end()) return std::nullopt;
  return session::parse_number(found->second);
}

// `side` starts the keys of the details that say who made the access.
std::vector<Event> candidates(const TraceFile& trace, const report::Finding& finding, const report::Location& location,
                              const std::string& side) {
  std::vector<Id> sites;
  for (const auto& [id, site] : trace.sites) {
    const auto file = trace.files.find(site.file);
    if (file == trace.files.end() || file->second.path != location.file || site.line != location.line) continue;
    if (site.column == location.column && (site.kind == name_of(location.role) || site.kind == "atomic"))
      sites.push_back(id);
  }
  // A Thrust call goes by its first launch.
  const std::string condition = fmt::format(
      R"(site IN ({}) AND block = coalesce(?2, block) AND thread = coalesce(?3, thread)
         AND (?4 IS NULL OR ("offset" <= ?4 AND "offset" + size > ?4))
         AND (?1 IS NULL OR operation IN (SELECT id FROM operations
                                          WHERE launch = ?1 OR call = (SELECT call FROM operations WHERE launch = ?1)))
         LIMIT {})",
      fmt::join(sites, ","), kMostCandidates);
  return trace.read_events(trace.select_events(condition, detail(finding, side + "launch"),
                                               detail(finding, side + "block"), detail(finding, side + "thread"),
                                               detail(finding, "offset")));
}

bool could_race(const TraceFile& trace, const Event& one, const Event& other) {
  if (one.id == other.id || other.offset + other.size <= one.offset) return false;
  // In a Thrust call, neither barriers nor being one thread orders two positions.
  if (trace.operation(one.operation).call != 0) return true;
  if (one.operation != other.operation || one.block != other.block) return trace.object(one.object).space != "shared";
  return one.thread != other.thread && one.phase == other.phase;
}

}  // namespace

std::optional<std::pair<Event, Event>> racing_pair(const TraceFile& trace, const report::Finding& finding) {
  std::vector<report::Location> accesses;
  std::ranges::copy_if(finding.locations, std::back_inserter(accesses),
                       [](const report::Location& each) { return is_access(each.role); });
  if (finding.kind != report::Kind::race || accesses.size() < 2) return std::nullopt;

  std::multimap<std::pair<Id, std::int64_t>, Event> earlier;
  for (const Event& event : candidates(trace, finding, accesses[1], "other_")) {
    if (event.object != 0) earlier.emplace(std::pair(event.object, event.offset), event);
  }
  for (const Event& event : candidates(trace, finding, accesses[0], "")) {
    const auto end = earlier.lower_bound({event.object, event.offset + event.size});
    for (auto other = earlier.lower_bound({event.object, event.offset - kWidestAccess}); other != end; ++other) {
      if (other->second.id < event.id && could_race(trace, event, other->second))
        return std::pair(event, other->second);
    }
  }
  return std::nullopt;
}

}  // namespace warpsan::trace
