#include "detectors/findings/collector.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "detectors/findings/observer.h"
#include "emu/core/device/device.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

constexpr std::size_t kFlagSamples = 32;

struct Collection {
  SpinLock lock;
  std::deque<Tally> tallies;
  std::map<std::string, Tally*> by_text;
  std::set<std::uint64_t> flags;
  std::size_t offered = 0;  // how many of `tallies` offer_new_findings() has looked at
};

Collection& collection() { return immortal<Collection>(); }

struct Recent {
  FindingKey key;
  Tally* tally = nullptr;
};

Recent& recent_slot(const FindingKey& key) {
  // Never freed, since destructors of static objects may still have findings.
  static thread_local std::array<Recent, 256>* recent = nullptr;
  if (recent == nullptr) recent = new std::array<Recent, 256>();
  const auto mix = reinterpret_cast<std::uintptr_t>(key.first.site) * 31 +
                   reinterpret_cast<std::uintptr_t>(key.second.site) + key.variant;
  return (*recent)[mix * 0x9e3779b97f4a7c15 >> 56];
}

// The user's lines that lead to the place.
std::string text_of(const Place& place) {
  std::string text;
  for (const emu::Site* site : {place.site, place.call}) {
    for (const emu::Frame* frame = site != nullptr ? site->frame : nullptr; frame != nullptr; frame = frame->caller) {
      if (!frame->library) text.append(frame->file).append(":").append(std::to_string(frame->line)).append(" ");
    }
  }
  return text;
}

std::string text_of(const FindingKey& key) {
  std::array places = {text_of(key.first), text_of(key.second)};
  std::ranges::sort(places);
  return std::to_string(static_cast<int>(key.kind)) + ' ' + std::to_string(static_cast<int>(key.severity)) + ' ' +
         std::to_string(key.variant) + ' ' + places[0] + '|' + places[1];
}

// A read that races with a write, and happened to come first, also finds the memory unwritten. That is one fault.
bool is_part_of_a_race(const report::Finding& unwritten, const std::deque<Tally>& tallies) {
  const report::Location& load = unwritten.locations.front();
  return std::ranges::any_of(tallies, [&](const Tally& each) {
    return each.finding.kind == report::Kind::race && each.finding.severity == report::Severity::error &&
           std::ranges::any_of(each.finding.locations, [&](const report::Location& access) {
             return access.role == load.role && access.file == load.file && access.line == load.line;
           });
  });
}

// The caller holds the lock.
bool is_withdrawn(const Tally& tally, const Collection& all) {
  const auto is_flag = [&](std::uint64_t location) { return all.flags.contains(location); };
  if (!tally.unless_flags.empty() && std::ranges::all_of(tally.unless_flags, is_flag)) return true;
  return tally.finding.kind == report::Kind::uninitialized_read && is_part_of_a_race(tally.finding, all.tallies);
}

report::Finding with_count(const Tally& tally) {
  report::Finding finding = tally.finding;
  finding.count = std::max<std::uint64_t>(1, tally.count);
  return finding;
}

}  // namespace

Tally* find_recent(const FindingKey& key) {
  const Recent& recent = recent_slot(key);
  return recent.key == key ? recent.tally : nullptr;
}

Tally& find_or_add(const FindingKey& key, const std::function<void(report::Finding&)>& describe) {
  const std::string text = text_of(key);
  Collection& all = collection();
  std::unique_lock guard(all.lock);
  if (!all.by_text.contains(text)) {
    guard.unlock();
    report::Finding finding{.kind = key.kind, .severity = key.severity, .seed = emu::settings().seed};
    describe(finding);
    guard.lock();
    if (const auto [entry, added] = all.by_text.try_emplace(text); added) {
      entry->second = &all.tallies.emplace_back();
      entry->second->finding = finding;
      guard.unlock();
      for (Observer* observer : observers) observer->on_finding(finding);
      guard.lock();
    }
  }
  Tally* tally = all.by_text[text];
  recent_slot(key) = {key, tally};
  return *tally;
}

void excuse_if_flag(Tally& tally, std::uint64_t location) {
  const std::scoped_lock guard(collection().lock);
  std::vector<std::uint64_t>& samples = tally.unless_flags;
  if (samples.size() < kFlagSamples && std::ranges::find(samples, location) == samples.end())
    samples.push_back(location);
}

void note_flag_location(std::uint64_t location) {
  const std::scoped_lock guard(collection().lock);
  collection().flags.insert(location);
}

Counters& counters() { return immortal<Counters>(); }

void offer_new_findings(const std::function<bool(const report::Finding&)>& show) {
  Collection& all = collection();
  std::unique_lock guard(all.lock);
  while (all.offered < all.tallies.size()) {
    Tally& tally = all.tallies[all.offered++];
    if (is_withdrawn(tally, all)) continue;
    const report::Finding finding = with_count(tally);
    guard.unlock();
    const bool shown = show(finding);
    guard.lock();
    if (shown) tally.finding.count_when_shown = finding.count;
  }
}

report::Report collect_report() {
  report::Report report;
  const Counters& counts = counters();
  report.coverage = {counts.launches, counts.threads,          counts.thrust_calls,
                     counts.copies,   counts.skipped_launches, counts.library_calls};

  Collection& all = collection();
  const std::scoped_lock guard(all.lock);
  for (const Tally& tally : all.tallies) {
    if (!is_withdrawn(tally, all)) {
      report.findings.push_back(with_count(tally));
    } else if (tally.finding.count_when_shown != 0) {
      ++report.shown_and_withdrawn;
    }
  }
  return report;
}

}  // namespace warpsan::detect
