#include "detectors/findings/collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "detectors/findings/observer.h"
#include "detectors/happens_before/block_state.h"
#include "detectors/report/variants.h"
#include "emu/core/device/device.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

constexpr std::size_t kFlagSamples = 32;

struct AccessAtLine {
  std::string object;  // see object_of()
  report::Role role;
  std::string file;
  unsigned line;

  auto operator<=>(const AccessAtLine&) const = default;
};

struct Collection {
  SpinLock lock;
  std::deque<Tally> tallies;
  std::map<std::string, Tally*> by_text;
  std::set<std::uint64_t> flags;
  std::set<AccessAtLine> racing_accesses;  // that races which are errors name
  std::map<std::string, const Tally*> first_variants;
  std::vector<Observer*> variant_observers;
  std::set<const Tally*> shown;  // by first variant
  std::size_t offered = 0;       // how many of `tallies` offer_new_findings() has looked at
};

Collection& collection() { return immortal<Collection>(); }

struct Recent {
  FindingKey key{.kernel = nullptr};
  Tally* tally = nullptr;
};

Recent& recent_slot(const FindingKey& key) {
  // Never freed, since destructors of static objects may still have findings.
  static thread_local std::array<Recent, 256>* recent = nullptr;
  if (recent == nullptr) recent = new std::array<Recent, 256>();
  const auto mix = reinterpret_cast<std::uintptr_t>(key.first.site) * 31 +
                   reinterpret_cast<std::uintptr_t>(key.second.site) + key.variant +
                   reinterpret_cast<std::uintptr_t>(key.variable) + static_cast<unsigned>(key.rank);
  return (*recent)[mix * 0x9e3779b97f4a7c15 >> 56];
}

// The user's lines that lead to the place. Each counts once, so a template that unrolls itself by recursion gives the
// same text at every depth but the first.
std::string text_of(const Place& place) {
  std::vector<std::pair<std::string_view, unsigned>> lines;
  for (const emu::Site* site : {place.site, place.call}) {
    for (const emu::Frame* frame = site != nullptr ? site->frame : nullptr; frame != nullptr; frame = frame->caller) {
      const std::pair<std::string_view, unsigned> line(frame->file, frame->line);
      if (!frame->library && std::ranges::find(lines, line) == lines.end()) lines.push_back(line);
    }
  }
  std::string text;
  for (const auto& [file, line] : lines) text += fmt::format("{}:{} ", file, line);
  return text;
}

std::string text_of(const FindingKey& key) {
  std::array places = {text_of(key.first), text_of(key.second)};
  std::ranges::sort(places);
  return std::to_string(static_cast<int>(key.kind)) + ' ' + std::to_string(static_cast<int>(key.severity)) + ' ' +
         std::to_string(key.variant) + ' ' + places[0] + '|' + places[1];
}

std::string variable_name_in(const FindingKey& key) { return key.variable != nullptr ? key.variable->name : ""; }

RacingLine line_of(const Place& place, const char* kernel, const FindingKey& key) {
  return {text_of(place) + variable_name_in(key), kernel != nullptr ? kernel : ""};
}

std::string text_of_variant(const FindingKey& key) {
  std::array<std::string_view, 2> kernels = {key.kernel != nullptr ? key.kernel : "",
                                             key.other_kernel != nullptr ? key.other_kernel : ""};
  std::ranges::sort(kernels);
  return fmt::format("{}|{}|{}|{}|{}", text_of(key), fmt::underlying(key.rank), variable_name_in(key), kernels[0],
                     kernels[1]);
}

// What tells the variable or allocation that a finding is about from others.
std::string object_of(const report::Finding& finding) {
  const auto name = finding.details.find("variable");
  if (name != finding.details.end()) return name->second;
  const auto made = std::ranges::find(finding.locations, report::Role::allocation, &report::Location::role);
  if (made == finding.locations.end()) return "";
  // Two buffers may come from one helper.
  std::string place = fmt::format("{}:{}:{}", made->file, made->line, made->column);
  for (const report::StackFrame& frame : made->stack)
    place += fmt::format(" {}:{}:{}", frame.file, frame.line, frame.column);
  return place;
}

AccessAtLine access_at(const report::Location& location, const report::Finding& finding) {
  return {object_of(finding), location.role, location.file, location.line};
}

// The caller holds the lock.
void note_racing_accesses(const report::Finding& finding, Collection& all) {
  if (finding.kind != report::Kind::race || finding.severity != report::Severity::error) return;
  for (const report::Location& location : finding.locations) all.racing_accesses.insert(access_at(location, finding));
}

// The caller holds the lock.
bool is_withdrawn(const Tally& tally, const Collection& all) {
  const auto is_flag = [&](std::uint64_t location) { return all.flags.contains(location); };
  if (!tally.unless_flags.empty() && std::ranges::all_of(tally.unless_flags, is_flag)) return true;
  // A read that races with a write, and happened to come first, also finds the memory unwritten. That is one fault.
  return tally.finding.kind == report::Kind::uninitialized_read &&
         all.racing_accesses.contains(access_at(tally.finding.locations.front(), tally.finding));
}

report::Finding with_count(const Tally& tally) {
  report::Finding finding = tally.finding;
  finding.count = std::max<std::uint64_t>(1, tally.count);
  return finding;
}

report::Finding with_first_variant(const Tally& tally) {
  return tally.first == &tally ? with_count(tally) : report::fold({with_count(*tally.first), with_count(tally)});
}

void tell_observers(const report::Finding& finding, bool is_first_variant) {
  if (is_first_variant) {
    for (Observer* observer : observers) observer->on_finding(finding);
  } else {
    for (Observer* observer : collection().variant_observers) observer->on_finding(finding);
  }
}

// For each line that a reported race names, the highest severity.
using NamedLines = std::map<RacingLine, report::Severity>;

// Null if both of its lines are named.
const RacingLine* new_line_of(const Tally& race, const NamedLines& named) {
  const auto* found = std::ranges::find_if(race.lines, [&](const RacingLine& line) {
    const auto entry = named.find(line);
    return entry == named.end() || entry->second < race.finding.severity;
  });
  return found != race.lines.end() ? found : nullptr;
}

// For each tally that is reported, the first variant of its finding. The caller holds the lock.
std::map<const Tally*, const Tally*> select_tallies(const Collection& all) {
  std::map<const Tally*, const Tally*> first_of;
  std::set<const Tally*> findings;  // by first variant
  NamedLines named;
  for (const Rank rank : {Rank::primary, Rank::lock_step, Rank::lock_step_on_one_line}) {
    for (const Tally& tally : all.tallies) {
      if (tally.rank != rank || is_withdrawn(tally, all)) continue;
      const bool is_wanted = rank == Rank::primary || findings.contains(tally.first) || all.shown.contains(tally.first);
      if (!is_wanted && new_line_of(tally, named) == nullptr) continue;
      findings.insert(first_of[&tally] = tally.first);
      if (tally.finding.kind != report::Kind::race) continue;
      for (const RacingLine& line : tally.lines) named[line] = std::max(named[line], tally.finding.severity);
    }
  }
  // Those of the last rank that name one new line are one finding.
  std::map<std::string, const Tally*> first_naming;
  for (const Tally& tally : all.tallies) {
    const RacingLine* line = tally.rank == Rank::overwritten ? new_line_of(tally, named) : nullptr;
    if (line != nullptr) first_of[&tally] = first_naming.try_emplace(line->place, &tally).first->second;
  }
  return first_of;
}

}  // namespace

const char* kernel_name_of(const Activity& activity) {
  if (activity.kind == Activity::Kind::launch) return activity.kernel->name;
  return activity.kind == Activity::Kind::call ? activity.contract->algorithm : nullptr;
}

const char* kernel_of_running_lane() {
  return __warpsan_current_lane != nullptr ? kernel_name_of(*state_of(*__warpsan_current_lane).activity) : nullptr;
}

Tally* find_recent(const FindingKey& key) {
  const Recent& recent = recent_slot(key);
  return recent.key == key ? recent.tally : nullptr;
}

Tally& find_or_add(const FindingKey& key, const std::function<void(report::Finding&)>& describe) {
  const std::string text = text_of_variant(key);
  Collection& all = collection();
  std::unique_lock guard(all.lock);
  if (!all.by_text.contains(text)) {
    guard.unlock();
    report::Finding finding{.kind = key.kind, .severity = key.severity, .seed = emu::settings().seed};
    describe(finding);
    guard.lock();
    if (const auto [entry, added] = all.by_text.try_emplace(text); added) {
      Tally& tally = *(entry->second = &all.tallies.emplace_back());
      tally.finding = finding;
      note_racing_accesses(finding, all);
      const bool stands_alone = key.rank == Rank::overwritten;
      tally.first = stands_alone ? &tally : all.first_variants.try_emplace(text_of(key), &tally).first->second;
      tally.lines = {line_of(key.first, key.kernel, key), line_of(key.second, key.other_kernel, key)};
      tally.rank = key.rank;
      const report::Finding news = with_first_variant(tally);
      guard.unlock();
      // Whether it is reported is known only at the end, and its location has had another race already.
      if (!stands_alone) tell_observers(news, tally.first == &tally);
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

void tell_of_every_variant(Observer& observer) { collection().variant_observers.push_back(&observer); }

void offer_new_findings(const std::function<bool(const report::Finding&)>& show) {
  Collection& all = collection();
  std::unique_lock guard(all.lock);
  std::map<const Tally*, const Tally*> selected;
  std::size_t selected_among = 0;
  while (all.offered < all.tallies.size()) {
    Tally& tally = all.tallies[all.offered++];
    if (tally.rank == Rank::overwritten || all.shown.contains(tally.first) || is_withdrawn(tally, all)) continue;
    if (tally.rank != Rank::primary) {
      if (all.offered > selected_among)
        std::tie(selected, selected_among) = std::pair(select_tallies(all), all.tallies.size());
      if (!selected.contains(&tally)) continue;
    }
    const report::Finding finding = with_first_variant(tally);
    const std::uint64_t count = std::max<std::uint64_t>(1, tally.count);
    guard.unlock();
    const bool shown = show(finding);
    guard.lock();
    if (!shown) continue;
    tally.finding.count_when_shown = count;
    all.shown.insert(tally.first);
  }
}

report::Report collect_report() {
  report::Report report;
  const Counters& counts = counters();
  report.coverage = {counts.launches, counts.threads,          counts.thrust_calls,
                     counts.copies,   counts.skipped_launches, counts.library_calls};

  Collection& all = collection();
  const std::scoped_lock guard(all.lock);
  const std::map<const Tally*, const Tally*> first_of = select_tallies(all);
  std::map<const Tally*, std::size_t> index_of;        // by first variant
  std::vector<std::vector<report::Finding>> variants;  // of each finding
  for (const Tally& tally : all.tallies) {
    if (!first_of.contains(&tally)) {
      if (tally.finding.count_when_shown != 0) ++report.shown_and_withdrawn;
      continue;
    }
    const auto [entry, is_new] = index_of.try_emplace(first_of.at(&tally), variants.size());
    if (is_new) variants.emplace_back();
    variants[entry->second].push_back(with_count(tally));
  }
  for (std::vector<report::Finding>& each : variants) report.findings.push_back(report::fold(std::move(each)));
  return report;
}

}  // namespace warpsan::detect
