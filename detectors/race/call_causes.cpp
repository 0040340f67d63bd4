#include "detectors/race/call_causes.h"

#include "detectors/findings/contract_words.h"
#include "emu/support/bits.h"

namespace warpsan::detect {
namespace {

ContractSide contract_side(const RaceSide& side) {
  const emu::Site& site = *side.place.site;
  return {side.owner.role(),
          side.owner.position(),
          site.size,
          side.type.writes(),
          has_bit(side.owner.activity->indirect_roles, side.owner.role()),
          (site.flags & emu::Site::kCopy) != 0};
}

// The one that writes comes first.
std::pair<ContractSide, ContractSide> contract_sides(const RaceSide& current, const RaceSide& previous) {
  if (current.type.writes()) return {contract_side(current), contract_side(previous)};
  return {contract_side(previous), contract_side(current)};
}

const char* hint_if_shared(const RaceSide& side) {
  const Activity& activity = *side.owner.activity;
  return activity.kind == Activity::Kind::call ? activity.contract->roles[side.owner.role()].hint_if_shared : nullptr;
}

}  // namespace

std::string message_for_call(const RaceSide& current, const RaceSide& previous) {
  const auto [writer, other] = contract_sides(current, previous);
  return message_for_conflict(*current.owner.activity->contract, writer, other);
}

Explanation explain_call(const RaceSide& current, const RaceSide& previous) {
  const auto [writer, other] = contract_sides(current, previous);
  return explain_conflict(*current.owner.activity->contract, writer, other);
}

const char* hint_for_shared_role(const RaceSide& current, const RaceSide& previous) {
  return hint_if_shared(previous) != nullptr ? hint_if_shared(current) : nullptr;
}

}  // namespace warpsan::detect
