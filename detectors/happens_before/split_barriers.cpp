#include "detectors/happens_before/split_barriers.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "detectors/happens_before/current_access.h"

namespace warpsan::detect {

// Nothing says when a phase ends, but the next step shows it. PTX requires a wait in each phase, so none goes unseen.
SplitBarriers::Barrier& SplitBarriers::barrier_at(const void* address, unsigned parity) {
  Barrier& barrier = barriers_[address];
  if (std::exchange(barrier.parity, parity) != parity) {
    ++barrier.open;
    barrier.ended.join(std::exchange(barrier.arrived, {}));
    barrier.ended_from_peers.join(std::exchange(barrier.arrived_from_peers, {}));
    std::ranges::move(std::exchange(barrier.open_copies, {}), std::back_inserter(barrier.ended_copies));
  }
  return barrier;
}

void SplitBarriers::arrive(emu::LaneGroup lanes, const void* address, unsigned parity, Order order, Scope scope) {
  BlockState& state = state_of(lanes.first());
  Barrier& barrier = barrier_at(address, parity);
  if (&state.split_barriers == this) {
    if (releases(order)) return state.contribute(lanes, barrier.arrived);
    // A relaxed arrival passes on what fences have released.
    return barrier.arrived.acquired.join(state.released_by_fences(lanes, Scope::block));
  }
  const VectorClock snapshot = state.snapshot(lanes);
  barrier.arrived.performed.join(snapshot);
  VectorClock performed = state.performed_for(lanes);
  // An arrival of block scope speaks only for its own block. Every clock in a pipeline would otherwise hold them all.
  if (scope < Scope::cluster) {
    performed.erase_keys(0, clock_key::thread(*state.activity, lanes.block().number, 0));
    performed.erase_keys(clock_key::thread(*state.activity, lanes.block().number + 1, 0), UINT64_MAX);
  }
  barrier.arrived.performed.join(performed);
  if (scope >= Scope::cluster)
    barrier.arrived_from_peers.join(releases(order) ? snapshot : state.released_by_fences(lanes, Scope::cluster));
}

SplitBarriers::Phase SplitBarriers::add_operation(const void* address, unsigned parity, std::uint64_t queue_key,
                                                  Time end) {
  Barrier& barrier = barrier_at(address, parity);
  barrier.arrived.acquired.raise(queue_key, end.steps);
  return barrier.open;
}

void SplitBarriers::complete(const emu::Lane& lane, const void* address, unsigned parity) {
  state_of(lane).contribute(emu::LaneGroup(lane), barrier_at(address, parity ^ 1).ended);
}

void SplitBarriers::add_copies(const emu::Lane& lane, const void* address, unsigned parity,
                               std::vector<emu::AsyncCopy> copies) {
  BlockState& state = state_of(lane);
  Barrier& barrier = barrier_at(address, parity);
  barrier.last_wait_of.resize(lane.block->lanes().size());
  barrier.has_had_copies = true;
  copies_of_.resize(lane.block->lanes().size());
  state.advance();
  copies_of_[lane.rank].handovers.push_back({state.now, &barrier, barrier.open});
  for (emu::AsyncCopy& copy : copies) barrier.open_copies.push_back({std::move(copy), state.now});
}

std::vector<emu::AsyncCopy> SplitBarriers::pass(emu::LaneGroup lanes, const void* address, unsigned parity, Order order,
                                                Scope scope) {
  BlockState& state = state_of(lanes.first());
  Barrier& barrier = barrier_at(address, parity);
  state.split_barriers.forget_failed_waits(lanes);
  // What the wait does not acquire, a later fence may.
  ScopedClocks found;
  if (!acquires(order)) found[Scope::block] = barrier.ended.acquired;
  if (!acquires(order) || scope < Scope::cluster) found[Scope::cluster] = barrier.ended_from_peers;
  if (acquires(order)) state.acquire(lanes, barrier.ended);
  if (!acquires(order) && !barrier.ended.performed.empty())
    state.acquire(lanes, {.performed = barrier.ended.performed});
  if (acquires(order) && scope >= Scope::cluster && !barrier.ended_from_peers.empty())
    state.acquire(lanes, {.acquired = barrier.ended_from_peers});
  if (!found.empty()) {
    lanes.for_each([&](const emu::Lane& lane) {
      state.sync_of(lane).observed.add(reinterpret_cast<std::uintptr_t>(&barrier), found);
    });
  }
  barrier.last_wait_of.resize(lanes.block().lanes().size());
  lanes.for_each([&](const emu::Lane& lane) {
    if (std::exchange(barrier.last_wait_of[lane.rank], barrier.open) != barrier.open && barrier.has_had_copies)
      barrier.waits.push_back({barrier.open, epoch_of(lane)});
  });
  std::vector<emu::AsyncCopy> covered;
  for (HandedCopy& each : std::exchange(barrier.ended_copies, {})) covered.push_back(std::move(each.copy));
  return covered;
}

std::vector<emu::AsyncCopy> SplitBarriers::take_abandoned_copies() {
  // A wait at another barrier, for a later handover by the same thread, also covers a copy. This records every wait so
  // far in `ended_for_all`.
  forget_waits();
  std::vector<emu::AsyncCopy> abandoned;
  for (auto& [address, barrier] : barriers_) {
    for (auto* copies : {&barrier.ended_copies, &barrier.open_copies}) {
      for (HandedCopy& each : std::exchange(*copies, {})) {
        if (each.end > copies_of_[each.copy.lane->rank].ended_for_all) abandoned.push_back(std::move(each.copy));
      }
    }
  }
  return abandoned;
}

void SplitBarriers::note_failed_wait(emu::LaneGroup lanes, const emu::SyncStep& wait) {
  failed_waits_.resize(lanes.block().lanes().size());
  lanes.for_each([&](const emu::Lane& lane) { failed_waits_[lane.rank] = wait; });
}

void SplitBarriers::forget_failed_waits(emu::LaneGroup lanes) {
  if (!failed_waits_.empty()) lanes.for_each([&](const emu::Lane& lane) { failed_waits_[lane.rank].site = nullptr; });
}

std::optional<SplitBarriers::Phase> SplitBarriers::last_phase_awaited(const emu::Lane& lane,
                                                                      const void* address) const {
  const auto found = barriers_.find(address);
  if (found == barriers_.end() || found->second.last_wait_of.empty() || found->second.last_wait_of[lane.rank] == 0)
    return std::nullopt;
  return found->second.last_wait_of[lane.rank] - 1;
}

void SplitBarriers::forget_waits() {
  const auto was_awaited = [](const Handover& each) {
    return !each.barrier->waits.empty() && each.barrier->waits.back().open > each.phase;
  };
  for (ThreadCopies& thread : copies_of_) {
    const auto last = std::find_if(thread.handovers.rbegin(), thread.handovers.rend(), was_awaited);
    if (last == thread.handovers.rend()) continue;
    thread.ended_for_all = last->end;
    thread.handovers.erase(thread.handovers.begin(), last.base());
  }
  for (auto& [address, barrier] : barriers_) barrier.waits.clear();
}

bool SplitBarriers::has_arrival_after(const EpochOwner& access) const {
  return std::ranges::any_of(barriers_, [&](const auto& entry) {
    return happens_before(access, entry.second.arrived.acquired) || happens_before(access, entry.second.ended.acquired);
  });
}

bool SplitBarriers::copy_has_ended(Epoch copy, const CurrentAccess& access) const {
  if (copies_of_.empty()) return false;
  const ThreadCopies& issuer = copies_of_[copy.thread()];
  if (copy < issuer.ended_for_all) return true;
  const auto is_awaited = [&](const Handover& handover) {
    const Barrier& barrier = *handover.barrier;
    if (&state_of(*access.lane).split_barriers == this && barrier.last_wait_of[access.lane->rank] > handover.phase)
      return true;
    return std::any_of(std::ranges::upper_bound(barrier.waits, handover.phase, {}, &Wait::open), barrier.waits.end(),
                       [&](const Wait& wait) { return access.starts_after(wait.epoch); });
  };
  // A handover covers all of the thread's copies so far, even those that an earlier one did.
  return std::any_of(std::ranges::upper_bound(issuer.handovers, copy, {}, &Handover::end), issuer.handovers.end(),
                     is_awaited);
}

}  // namespace warpsan::detect
