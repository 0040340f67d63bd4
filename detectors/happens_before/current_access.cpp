#include "detectors/happens_before/current_access.h"

#include "emu/support/assertion.h"

namespace warpsan::detect {

bool CurrentAccess::shares_block_with(const EpochOwner& previous) const {
  // A Thrust call's epochs do not say which block made them, and its functors must not depend on that.
  return lane != nullptr && previous.activity == activity && !in_call() && previous.block == lane->block->number;
}

bool CurrentAccess::contract_allows(const EpochOwner& previous) const {
  const EpochOwner self(epoch);
  if (self.block == previous.block && self.thread == previous.thread) return true;
  if (state_of(*lane).operation->call->internal) return true;
  const Contract& contract = *activity->contract;
  const Overlap overlap = contract.rules[self.role() * contract.role_count + previous.role()].overlap;
  return overlap == Overlap::always || (overlap == Overlap::same_position && self.position() == previous.position());
}

// From the cheapest test to the dearest: this block's barriers, the clocks of whole activities, and what the thread has
// acquired.
OrderedFor CurrentAccess::look_up(Epoch previous) const {
  WARPSAN_DCHECK(previous >= watermark);
  const BlockState* state = lane != nullptr ? &state_of(*lane) : nullptr;
  const auto in_block = [&] {
    if (previous < state->barrier_epoch) return OrderedFor::block;
    return state->ordered_in_block(*lane, previous) ? OrderedFor::thread : OrderedFor::nobody;
  };
  if (state != nullptr && state->owns(previous)) {
    const OrderedFor found = in_block();
    if (found != OrderedFor::nobody || !activity->releases) return found;
  }

  const EpochOwner owner(previous);
  if (owner.activity != activity) {
    if (happens_before(owner, *clock)) return OrderedFor::activity;
  } else if (in_call()) {
    if (contract_allows(owner)) return OrderedFor::thread;
  } else if (state == nullptr || owner.tick < state->operation->segment->first) {
    return OrderedFor::activity;  // it is the same thread, or a grid barrier lies between
  } else if (owner.block == lane->block->number) {
    if (const OrderedFor found = in_block(); found != OrderedFor::nobody) return found;
  }
  return state != nullptr && state->has_acquired(*lane, owner) ? OrderedFor::thread : OrderedFor::nobody;
}

}  // namespace warpsan::detect
