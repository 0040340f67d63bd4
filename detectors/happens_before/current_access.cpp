#include "detectors/happens_before/current_access.h"

namespace warpsan::detect {

bool Accessor::shares_block_with(const Party& past) const {
  // A call's stamps do not say which block made them, and its functors cannot tell either.
  return lane != nullptr && past.activity == activity && !in_call() && past.block == lane->block->number;
}

bool Accessor::contract_allows(const Party& past) const {
  const Party self(stamp);
  if (self.block == past.block && self.thread == past.thread) return true;
  if (watch_of(*lane).operation->call->internal) return true;
  const Contract& contract = *activity->contract;
  const Overlap overlap = contract.rules[self.role() * contract.role_count + past.role()].overlap;
  return overlap == Overlap::always || (overlap == Overlap::same_position && self.position() == past.position());
}

Precedence Accessor::look_up(Stamp past) const {
  const BlockWatch* watch = lane != nullptr ? &watch_of(*lane) : nullptr;
  const auto in_block = [&] {
    if (past < watch->epoch) return Precedence::block;
    return watch->follows_in_block(*lane, past) ? Precedence::thread : Precedence::none;
  };
  if (watch != nullptr && watch->owns(past)) {
    const Precedence found = in_block();
    if (found != Precedence::none || !activity->releases) return found;
  }

  const Party party(past);
  if (party.activity != activity) {
    if (knows(*clock, party)) return Precedence::activity;
  } else if (in_call()) {
    if (contract_allows(party)) return Precedence::thread;
  } else if (watch == nullptr || party.tick < watch->operation->segment->first) {
    return Precedence::activity;  // it is the same thread, or a grid barrier lies between
  } else if (party.block == lane->block->number) {
    if (const Precedence found = in_block(); found != Precedence::none) return found;
  }
  return watch != nullptr && watch->has_acquired(*lane, party) ? Precedence::thread : Precedence::none;
}

}  // namespace warpsan::detect
