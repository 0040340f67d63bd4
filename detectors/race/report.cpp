#include "detectors/race/report.h"

#include <cstring>

#include "detectors/race/causes.h"
#include "detectors/race/race_listener.h"
#include "detectors/session/session.h"

namespace warpsan::detect {
namespace {

using report::Severity;

// A shared location is the same flag in every block.
std::uint64_t location_key(const Accessor& accessor, std::uintptr_t address) {
  if (accessor.object->space != Space::shared) return address;
  return reinterpret_cast<std::uintptr_t>(accessor.object->variable) << 17 ^ (address - accessor.object->begin);
}

std::string label_of(const RaceSide& side) {
  const std::uint32_t size = side.place.site->size;
  return fmt::format("{}{} by {}", size != 0 ? fmt::format("{}-byte ", size) : "", name_of(side.type),
                     name_of(side.party));
}

std::string message_for_call(const Accessor& accessor, const RaceSide& now, const RaceSide& past) {
  const Contract& contract = *accessor.activity->contract;
  const RaceSide& writer = now.type.writes() ? now : past;
  const RaceSide& other = now.type.writes() ? past : now;
  const char* written = contract.roles[writer.party.role()].name;
  const char* verb = other.type.writes() ? "writes" : "reads";
  if (writer.party.role() == other.party.role()) {
    return fmt::format("data race in {}: {} {} memory that it {}writes at another position", contract.algorithm,
                       written, verb, other.type.writes() ? "also " : "");
  }
  return fmt::format("data race in {}: {} {} memory that {} writes", contract.algorithm,
                     contract.roles[other.party.role()].name, verb, written);
}

// By which a trace or the debugger finds the access.
void add_details(report::Finding& finding, const std::string& prefix, const Party& party) {
  const Activity& activity = *party.activity;
  if (activity.launch_number != 0) finding.details[prefix + "launch"] = std::to_string(activity.launch_number);
  if (activity.kind != Activity::Kind::launch) return;
  finding.details[prefix + "block"] = std::to_string(party.block);
  finding.details[prefix + "thread"] = std::to_string(party.thread);
}

void describe(report::Finding& finding, const Accessor& accessor, const RaceSide& now, const RaceSide& past,
              std::uintptr_t address) {
  const Activity& ours = *now.party.activity;
  const Activity& theirs = *past.party.activity;
  const std::size_t size = accessor.site->size != 0 ? accessor.site->size : past.place.site->size;
  const std::uintptr_t start = accessor.site->size != 0 ? accessor.address : address;
  const std::string element = name_of_element(*accessor.object, start, size);
  const bool within_call = &ours == &theirs && accessor.in_call();
  if (within_call) {
    finding.message = message_for_call(accessor, now, past);
  } else if (&ours == &theirs || (ours.kind == Activity::Kind::host && theirs.kind == Activity::Kind::host)) {
    finding.message = fmt::format("data race on {} in {}", element, name_of(ours));
  } else {
    finding.message = fmt::format("data race on {} between {} and {}", element, name_of(ours), name_of(theirs));
  }

  report::Location first = locate(now.place, role_of(now.type), "", label_of(now));
  report::Location second =
      locate(past.place, role_of(past.type), "it conflicts with this " + name_of(past.type), label_of(past));
  if (within_call && first.line == second.line && first.column == second.column) {
    second.note = "it conflicts with the " + std::exchange(second.label, {});
    second.excerpt = false;
  }
  if (within_call) second.note += ", on " + element;
  finding.locations = {std::move(first), std::move(second)};
  add_object(finding, *accessor.object);
  add_activity(finding, ours);
  add_activity(finding, theirs);
  finding.details["offset"] = std::to_string(address - accessor.object->begin);

  add_details(finding, "", now.party);
  add_details(finding, "other_", past.party);

  Explanation explanation = explain_race(accessor, now, past);
  finding.why = std::move(explanation.why);
  finding.hint = std::move(explanation.hint);
}

template <class Amend>
Tally* count_race(const Accessor& accessor, Stamp past_stamp, AccessClass past_type, std::uintptr_t address,
                  Severity severity, Amend amend) {
  const Party party(past_stamp);
  if (accessor.activity->muted && party.activity->muted) return nullptr;
  const emu::Site& past_site = emu::site_by_id(segment_of(party.tick).kernel, site_id_of(past_stamp));
  const RaceSide now{Party(accessor.stamp), accessor.type, place_in(*accessor.activity, accessor.site)};
  const RaceSide past{party, past_type, place_in(*party.activity, &past_site)};
  return &count_finding({report::Kind::race, severity, now.place, past.place}, [&](report::Finding& finding) {
    describe(finding, accessor, now, past, address);
    amend(finding);
  });
}

}  // namespace

void (*race_listener)(bool, std::size_t, std::size_t) = nullptr;

void report_race(const Accessor& accessor, Stamp past, AccessClass past_type, std::uintptr_t address) {
  if (race_listener != nullptr)
    race_listener(accessor.object->space == Space::shared, address - accessor.object->begin, accessor.cell_size);
  const bool same_value =
      accessor.value != nullptr && past_type.kind == emu::SiteKind::write &&
      accessor.type.kind == emu::SiteKind::write &&
      std::memcmp(accessor.value, reinterpret_cast<const void*>(accessor.address), accessor.size) == 0;
  const Severity severity = same_value && options().same_value_warnings ? Severity::warning : Severity::error;
  count_race(accessor, past, past_type, address, severity, [&](report::Finding& finding) {
    if (!same_value) return;
    finding.why += "\nThe two values were equal here, which CUDA's rules do not excuse.";
    finding.details["same_value"] = "true";
  });
}

void report_overlapping_copy(const Activity& copy, const emu::Object& object, std::uintptr_t address) {
  count_finding({.kind = report::Kind::race, .first = {copy.site}}, [&](report::Finding& finding) {
    finding.message = fmt::format("data race in {}: its source and destination overlap", copy.api);
    finding.locations.push_back(
        locate({copy.site}, Role::call, "", "reads and writes " + name_of_element(object, address, 0)));
    add_object(finding, object);
    finding.why = "a copy moves its bytes in no fixed order, so it may read some after it has overwritten them.";
    finding.hint = "copy through a separate buffer.";
  });
}

void report_volatile_conflict(const Accessor& accessor, Stamp past, AccessClass past_type, std::uintptr_t address) {
  Tally* tally = count_race(accessor, past, past_type, address, Severity::warning, [](report::Finding& finding) {
    finding.why =
        "volatile accesses are relaxed, so this is not undefined. But nothing orders the two, and the location is "
        "not used as a flag, so the result depends on timing.";
  });
  if (tally != nullptr && tally->count < 1024) excuse_if_flag(*tally, location_key(accessor, address));
}

void note_flag(const Accessor& accessor, std::uintptr_t address) {
  note_flag_location(location_key(accessor, address));
}

bool is_lock_step_race(const Accessor& accessor, Stamp past, AccessClass past_type) {
  return accessor.object->space == Space::shared && accessor.type.is_volatile() && past_type.is_volatile() &&
         accessor.type.writes() != past_type.writes() && ((past ^ accessor.stamp) & kWarpBits) == 0;
}

}  // namespace warpsan::detect
