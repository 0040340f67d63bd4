// Gathers findings from all threads: one for each fault in the source, with a count.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <vector>

#include "detectors/happens_before/timeline.h"
#include "detectors/report/finding.h"

namespace warpsan::detect {

class Observer;

// A position in the program: an instruction, and the user's call that led to it if it is in a library.
struct Place {
  const emu::Site* site = nullptr;
  const emu::Site* call = nullptr;
  bool operator==(const Place&) const = default;
};

// The name of the kernel or Thrust algorithm. Null for anything else.
const char* kernel_name_of(const Activity& activity);
const char* kernel_of_running_lane();

// One fault makes many pairs of accesses race. A race that is not primary is reported only if it names a line that no
// race of a higher rank does.
enum class Rank : std::uint8_t {
  primary,
  // Between lanes in lock step, each line races with itself and with the next. Lanes that run one at a time meet only
  // at the ends, and a baseline should fit both.
  lock_step,
  lock_step_on_one_line,
  overwritten,  // with an access that its location's history had dropped; see race/overwritten.h
};

struct FindingKey {
  report::Kind kind{};
  report::Severity severity = report::Severity::error;
  Place first, second;        // in either order
  std::uint64_t variant = 0;  // tells apart different faults at the same places

  // Keys that differ only in these are variants of one finding (report/variants.h).
  const emu::Variable* variable = nullptr;
  const char* kernel = kernel_of_running_lane();
  const char* other_kernel = nullptr;

  Rank rank = Rank::primary;

  bool operator==(const FindingKey&) const = default;
};

struct RacingLine {
  std::string place;  // the user's lines that lead to it, and the variable's name
  std::string kernel;

  auto operator<=>(const RacingLine&) const = default;
};

// The occurrences of one variant.
struct Tally {
  report::Finding finding;
  std::atomic<std::uint64_t> count = 0;
  // For a conflict between volatile accesses: a sample of its addresses. The finding is dropped if all of them
  // prove to be flags, which is known only when the run ends.
  std::vector<std::uint64_t> unless_flags;

  const Tally* first = nullptr;  // the first variant of its finding, which may be itself
  std::array<RacingLine, 2> lines;
  Rank rank = Rank::primary;
};

Tally* find_recent(const FindingKey& key);
Tally& find_or_add(const FindingKey& key, const std::function<void(report::Finding&)>& describe);

// Counts one occurrence. Keys that differ only in their columns are one finding, and `describe` is called for the
// first. The cost of a repeat is a look in a small per-thread cache.
template <class Describe>
Tally& count_finding(const FindingKey& key, const Describe& describe) {
  Tally* tally = find_recent(key);
  if (tally == nullptr) tally = &find_or_add(key, describe);
  tally->count.fetch_add(1, std::memory_order_relaxed);
  return *tally;
}

void excuse_if_flag(Tally& tally, std::uint64_t location);
void note_flag_location(std::uint64_t location);

struct Counters {
  std::atomic<std::uint64_t> launches = 0, threads = 0, thrust_calls = 0, copies = 0, skipped_launches = 0;
  std::atomic<std::uint64_t> library_calls = 0;
};
Counters& counters();

// Observers hear of a finding's first variant only. One that decides by the options needs the others too. It is then
// given the first with the new one folded in, since the first gives the fingerprint. Call this at start-up.
void tell_of_every_variant(Observer& observer);

// Calls `show` with each finding that has not been offered before. It returns whether it has shown it.
void offer_new_findings(const std::function<bool(const report::Finding&)>& show);

// Everything so far. Changes nothing.
report::Report collect_report();

}  // namespace warpsan::detect
