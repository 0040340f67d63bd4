#include "detectors/race/report.h"

#include <cstring>

#include "detectors/findings/check_options.h"
#include "detectors/findings/operand_sites.h"
#include "detectors/race/call_causes.h"
#include "detectors/race/causes.h"
#include "detectors/race/cross_check.h"
#include "detectors/race/race_listener.h"

namespace warpsan::detect {
namespace {

using report::Severity;

// Identifies a location that may be a flag. An element of a shared variable counts as the same one in every block.
std::uint64_t location_key(const CurrentAccess& access, std::uintptr_t address) {
  if (access.object->space != Space::shared) return address;
  return reinterpret_cast<std::uintptr_t>(access.object->variable) << 17 ^ (address - access.object->begin);
}

std::string label_of(const RaceSide& side) {
  if (side.owner.is_asynchronous())
    return fmt::format("{} by {}", side.type.writes() ? "write" : "read",
                       name_of_operation(*side.place.site, side.owner));
  const std::uint32_t size = side.place.site->size;
  return fmt::format("{}{} by {}{}", size != 0 ? fmt::format("{}-byte ", size) : "", name_of(side.type),
                     name_of(side.owner), through_operand(*side.place.site));
}

// The details by which a trace or the debugger finds the access.
void add_details(report::Finding& finding, const std::string& prefix, const EpochOwner& owner) {
  const Activity& activity = *owner.activity;
  if (activity.launch_number != 0) finding.details[prefix + "launch"] = std::to_string(activity.launch_number);
  if (activity.kind != Activity::Kind::launch) return;
  finding.details[prefix + "block"] = std::to_string(owner.block);
  finding.details[prefix + "thread"] = std::to_string(owner.thread);
}

void describe(report::Finding& finding, const CurrentAccess& access, const RaceSide& current, const RaceSide& previous,
              std::uintptr_t address) {
  const Activity& ours = *current.owner.activity;
  const Activity& theirs = *previous.owner.activity;
  const std::size_t size = access.site->size != 0 ? access.site->size : previous.place.site->size;
  const std::uintptr_t start = access.site->size != 0 ? access.address : address;
  const std::string element = name_of_element(*access.object, start, size) + whose_shared_memory(access.lane, address);
  const bool within_call = &ours == &theirs && access.in_call();
  if (within_call) {
    finding.message = message_for_call(current, previous);
  } else if (&ours == &theirs || (ours.kind == Activity::Kind::host && theirs.kind == Activity::Kind::host)) {
    finding.message = fmt::format("data race on {} in {}", element, name_of(ours));
  } else {
    finding.message = fmt::format("data race on {} between {} and {}", element, name_of(ours), name_of(theirs));
  }

  report::Location first = locate(current.place, role_of(current.type), "", label_of(current));
  report::Location second = locate(previous.place, role_of(previous.type),
                                   "it conflicts with this " + name_of(previous.type), label_of(previous));
  if (within_call && first.line == second.line && first.column == second.column) {
    second.note = "it conflicts with the " + std::exchange(second.label, {});
    second.excerpt = false;
  }
  if (within_call) second.note += ", on " + element;
  finding.locations = {std::move(first), std::move(second)};
  add_object(finding, *access.object);
  add_activity(finding, ours);
  add_activity(finding, theirs);
  if (const char* other = kernel_name_of(theirs); other != nullptr && other != finding.kernel)
    finding.details[report::kOtherKernel] = other;
  finding.details["offset"] = std::to_string(address - access.object->begin);

  add_details(finding, "", current.owner);
  add_details(finding, "other_", previous.owner);

  Explanation explanation = explain_race(access, current, previous);
  finding.why = std::move(explanation.why);
  finding.hint = std::move(explanation.hint);
}

// Whether the previous access was still in its location's history.
enum class Previous : std::uint8_t { remembered, overwritten };

Rank rank_of(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  const bool is_in_lock_step = access.lane != nullptr && !access.in_call() && access.lane->block->runs_warps() &&
                               !access.is_asynchronous() && !previous.owner.is_asynchronous() &&
                               access.shares_block_with(previous.owner) &&
                               current.epoch.warp() == previous.epoch.warp();
  if (!is_in_lock_step) return Rank::primary;
  return current.place == previous.place ? Rank::lock_step_on_one_line : Rank::lock_step;
}

template <class Amend>
Tally* count_race(const CurrentAccess& access, Epoch previous_epoch, AccessClass previous_type, std::uintptr_t address,
                  Severity severity, Previous standing, Amend amend) {
  const EpochOwner owner(previous_epoch);
  if ((access.activity->muted && owner.activity->muted) || access.copy == CurrentAccess::Copy::for_mirror)
    return nullptr;
  const emu::Site& previous_site = site_of(previous_epoch);
  const RaceSide current{EpochOwner(access.epoch), access.type, place_in(*access.activity, access.site), access.epoch};
  const RaceSide previous{owner, previous_type, place_in(*owner.activity, &previous_site), previous_epoch};
  const FindingKey key{
      .kind = report::Kind::race,
      .severity = severity,
      .first = current.place,
      .second = previous.place,
      .variable = access.object->variable,
      .kernel = kernel_name_of(*access.activity),
      .other_kernel = kernel_name_of(*owner.activity),
      .rank = standing == Previous::overwritten ? Rank::overwritten : rank_of(access, current, previous)};
  return &count_finding(key, [&](report::Finding& finding) {
    describe(finding, access, current, previous, address);
    amend(finding);
  });
}

Tally* count_plain_race(const CurrentAccess& access, Epoch previous, AccessClass previous_type, std::uintptr_t address,
                        Previous standing) {
  const bool same_value = access.value != nullptr && previous_type.kind == emu::SiteKind::write &&
                          access.type.kind == emu::SiteKind::write &&
                          std::memcmp(access.value, reinterpret_cast<const void*>(access.address), access.size) == 0;
  const Severity severity = same_value && check_options.same_value_warnings ? Severity::warning : Severity::error;
  return count_race(access, previous, previous_type, address, severity, standing, [&](report::Finding& finding) {
    if (!same_value) return;
    finding.why += "\nThe two values were equal here, which CUDA's rules do not excuse.";
    finding.details["same_value"] = "true";
  });
}

}  // namespace

void (*race_listener)(bool, std::size_t, std::size_t) = nullptr;

bool report_race(const CurrentAccess& access, Epoch previous, AccessClass previous_type, std::uintptr_t address) {
  if (access.copy != CurrentAccess::Copy::not_compared) cross_check::note_race(access, address);
  if (race_listener != nullptr && access.copy != CurrentAccess::Copy::for_mirror)
    race_listener(access.object->space == Space::shared, address - access.object->begin, access.cell_size);
  // Each location that keeps its accesses by site costs memory, and a few thousand show every line as well as millions.
  constexpr std::uint64_t kMostFollowedRaces = 1 << 14;
  const Tally* tally = count_plain_race(access, previous, previous_type, address, Previous::remembered);
  return tally != nullptr && tally->count <= kMostFollowedRaces;
}

void report_race_with_overwritten(const CurrentAccess& access, Epoch previous, AccessClass previous_type,
                                  std::uintptr_t address) {
  count_plain_race(access, previous, previous_type, address, Previous::overwritten);
}

void report_overlapping_copy(const Activity& copy, const emu::Object& object, std::uintptr_t address) {
  count_finding(
      {.kind = report::Kind::race, .first = {copy.site}, .variable = object.variable}, [&](report::Finding& finding) {
        finding.message = fmt::format("data race in {}: its source and destination overlap", copy.api);
        finding.locations.push_back(
            locate({copy.site}, Role::call, "", "reads and writes " + name_of_element(object, address, 0)));
        add_object(finding, object);
        finding.why = "a copy moves its bytes in no fixed order, so it may read some after it has overwritten them.";
        finding.hint = "copy through a separate buffer.";
      });
}

void report_volatile_conflict(const CurrentAccess& access, Epoch previous, AccessClass previous_type,
                              std::uintptr_t address) {
  Tally* tally = count_race(
      access, previous, previous_type, address, Severity::warning, Previous::remembered, [](report::Finding& finding) {
        finding.why =
            "volatile accesses are relaxed, so this is not undefined. But nothing orders the two, and the location is "
            "not used as a flag, so the result depends on timing.";
      });
  if (tally != nullptr && tally->count < 1024) excuse_if_flag(*tally, location_key(access, address));
}

void note_flag(const CurrentAccess& access, std::uintptr_t address) {
  note_flag_location(location_key(access, address));
}

}  // namespace warpsan::detect
