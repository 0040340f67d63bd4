#include "detectors/happens_before/current_access.h"

#include "emu/support/assertion.h"

namespace warpsan::detect {
namespace {

bool is_step_of_mbarrier(const emu::Site& site) {
  return site.form == emu::SiteForm::mbarrier || site.form == emu::SiteForm::barrier_signal;
}

// Whether the access leaves no store behind that has yet to become visible; see ThreadSync::performed.
bool is_done_once_performed(Epoch access, const EpochOwner& owner) {
  if (owner.is_asynchronous()) return true;
  // A wait's epoch has no site.
  if (access.site_id() == 0) return false;
  const emu::Site& site = site_of(access);
  return is_step_of_mbarrier(site) || (site.kind != emu::SiteKind::other && !AccessClass{site.kind}.writes());
}

}  // namespace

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

bool CurrentAccess::lacks_proxy_fence_after(Epoch previous) const {
  using enum emu::SiteForm;
  if (object->space != Space::shared || (site->form != bulk_copy && site->form != matrix_product)) return false;
  // cp.async is in the generic proxy too, but CUTLASS's own kernels do without a fence after it.
  const emu::Site& other = site_of(previous);
  if (!AccessClass{other.kind}.writes() || other.kind == emu::SiteKind::async_write ||
      other.form == async_destination || other.form == mbarrier || emu::is_asynchronous(other.form))
    return false;
  const EpochOwner store(previous);
  const BlockState* writer = state_of(*lane).peer_that_made(store);
  WARPSAN_CHECK(writer != nullptr);
  return !state_of(*lane).proxy_fences.has_one_after(store, lane->warp(), starting_lanes_) &&
         !writer->proxy_fences.has_own_between(store, *this) &&
         std::ranges::none_of(lane->block->cluster.blocks(), [&](const auto& block) {
           return state_of(*block).proxy_fences.has_any_between(store, *this);
         });
}

// A GPU starts a product only when its whole warpgroup has reached it. PTX does not promise that, so a store still
// needs its barrier. But CuTe's own tutorial lets each thread wait for its cp.async and go straight on to the wgmma.
bool CurrentAccess::is_copy_awaited_in_warpgroup(Epoch previous) const {
  if (site->form != emu::SiteForm::matrix_product || previous.site_id() == 0 ||
      site_of(previous).form != emu::SiteForm::async_destination)
    return false;
  const EpochOwner copy(previous);
  return shares_block_with(copy) && copy.warp() / emu::kWarpsPerWarpgroup == lane->warp() / emu::kWarpsPerWarpgroup;
}

OrderedFor CurrentAccess::look_up(Epoch previous) const {
  if (!is_asynchronous()) return look_up_for(lane, previous);
  if (previous == last_unordered_) return OrderedFor::nobody;
  const OrderedFor order = look_up_for_threads(previous);
  if (order != OrderedFor::nobody && !lacks_proxy_fence_after(previous)) return order;
  last_unordered_ = previous;
  return OrderedFor::nobody;
}

OrderedFor CurrentAccess::look_up_for_threads(Epoch previous) const {
  if (!is_asynchronous()) return look_up_for(lane, previous);
  if (is_copy_awaited_in_warpgroup(previous)) return OrderedFor::thread;
  for (const unsigned lane_id : SetBits(starting_lanes_)) {
    const OrderedFor order = look_up_for(lane - lane->lane_id() + lane_id, previous);
    if (order != OrderedFor::nobody) return order;
  }
  return OrderedFor::nobody;
}

// From the cheapest test to the dearest: this block's barriers, the clocks of whole activities, and what the thread has
// acquired. `thread` is null for host code and for a copy.
OrderedFor CurrentAccess::look_up_for(const emu::Lane* thread, Epoch previous) const {
  WARPSAN_DCHECK(previous >= watermark);
  const BlockState* state = thread != nullptr ? &state_of(*thread) : nullptr;
  const auto in_block = [&] {
    if (previous < state->barrier_epoch) return OrderedFor::block;
    return state->ordered_in_block(*thread, previous) ? OrderedFor::thread : OrderedFor::nobody;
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
  } else if (owner.block == thread->block->number && !owner.is_asynchronous()) {
    if (const OrderedFor found = in_block(); found != OrderedFor::nobody) return found;
  }
  if (state == nullptr) return OrderedFor::nobody;
  const bool is_ordered =
      state->has_acquired(*thread, owner) || (state->knows_as_performed(*thread, owner) &&
                                              (is_step_of_mbarrier(*site) || is_done_once_performed(previous, owner)));
  return is_ordered ? OrderedFor::thread : OrderedFor::nobody;
}

}  // namespace warpsan::detect
