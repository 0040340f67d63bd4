#include "detectors/race/overwritten.h"

#include <algorithm>
#include <limits>

#include "detectors/race/report.h"

namespace warpsan::detect {
namespace {

using SiteAccesses = History::SiteAccesses;

constexpr std::size_t kMostKeptSites = std::numeric_limits<decltype(SiteAccesses::raced_with)>::digits;

// The index of the site's entry, or kMostKeptSites if there is no room for one.
std::size_t entry_for(std::vector<SiteAccesses>& entries, const emu::Site& site, AccessClass type) {
  const auto found = std::ranges::find(entries, &site, &SiteAccesses::site);
  const auto index = static_cast<std::size_t>(found - entries.begin());
  if (found == entries.end() && index < kMostKeptSites) entries.push_back({.site = &site, .type = type});
  return index;
}

// Whatever thread comes next, one of the two epochs is another's.
void add_epoch(SiteAccesses& entry, Epoch epoch) {
  if (!same_thread_and_tick(entry.epochs[0], epoch)) entry.epochs[1] = entry.epochs[0];
  entry.epochs[0] = epoch;
}

// Relaxed accesses and asynchronous copies have rules of their own, which need the full history.
bool is_plain(const SiteAccesses& entry) {
  return (entry.type.kind == emu::SiteKind::read || entry.type.kind == emu::SiteKind::write) &&
         entry.site->form != emu::SiteForm::async_source;
}

}  // namespace

void keep_accesses_by_site(History& history) {
  if (!history.by_site.empty()) return;
  for (const History::Group& group : history.groups()) {
    for (const Epoch epoch : group.epochs) {
      const emu::Site& site = site_of(epoch);
      const std::size_t index = entry_for(history.by_site, site, group.type);
      if (index != kMostKeptSites) add_epoch(history.by_site[index], epoch);
    }
  }
}

void check_overwritten(History& history, const CurrentAccess& current, std::uintptr_t address) {
  std::vector<SiteAccesses>& entries = history.by_site;
  const auto is_past = [&](const SiteAccesses& entry) { return std::ranges::max(entry.epochs) < current.watermark; };
  if (std::ranges::all_of(entries, is_past)) return entries.clear();

  const std::size_t own = entry_for(entries, *current.site, current.type);
  if (own == kMostKeptSites) return;
  for (std::size_t other = 0; other < entries.size(); ++other) {
    const SiteAccesses& previous = entries[other];
    const bool conflicts = is_plain(previous) && (previous.type.writes() || current.type.writes());
    if (!conflicts || (entries[own].raced_with >> other & 1) != 0) continue;
    const auto* racing =
        std::ranges::find_if(previous.epochs, [&](Epoch each) { return each && !current.happens_after(each); });
    if (racing == previous.epochs.end()) continue;
    report_race_with_overwritten(current, *racing, previous.type, address);
    entries[own].raced_with |= std::uint64_t{1} << other;
    entries[other].raced_with |= std::uint64_t{1} << own;
  }
  add_epoch(entries[own], current.epoch);
}

}  // namespace warpsan::detect
