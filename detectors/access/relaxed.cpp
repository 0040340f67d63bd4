#include "detectors/access/relaxed.h"

#include "detectors/access/cells.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/race/rule.h"
#include "detectors/shadow/quick_judge.h"
#include "detectors/uninitialized/origins.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {

using emu::Lane;

namespace {

// Releases by an activity that happens before the current one as a whole have nothing to add.
bool is_all_past(const ReleaseSequence& sequence, const CurrentAccess& current) {
  const Activity* source = sequence.only_source();
  return source != nullptr && source != current.activity && source->kind != Activity::Kind::host &&
         happens_before(*source, *current.clock);
}

// A relaxed or acquiring read picks up what the location's release sequence holds.
void observe(const CurrentAccess& current, History& history, Order order) {
  const ReleaseSequence& sequence = *history.release_sequence();
  if (is_all_past(sequence, current)) return;
  BlockState& state = state_of(*current.lane);
  // A split barrier's word only counts. Its phases have clocks of their own, which an arrival does not see.
  if (current.size == sizeof(std::uint64_t) && state.split_barriers.has_barrier_at(current.address)) return;
  if (current.site->form == emu::SiteForm::reduction) {
    state.last_reduction = current.site;
    return;
  }
  const ScopedClocks found = sequence.read(state.membership(), current.site->scope);
  ThreadSync& sync = state.sync_of(*current.lane);
  state.last_release_read = current.site;
  sync.observed.add(sequence.lineage(), found);
  sync.out_of_scope = sequence.everything();
  if (acquires(order)) {
    found.add_to(sync.acquired, current.site->scope);
    make_flag(history, current, current.address);
  } else if (!history.is_flag()) {
    state.unfenced_flags.insert(current.address);
  }
  if (sequence.only_source() != current.activity) state.operation->met_others = true;
}

// A write adds to the release sequence what the thread's fences have released, and a snapshot of its own if it
// releases.
void publish(const CurrentAccess& current, History& history, Order order, bool continues_sequence) {
  BlockState& state = state_of(*current.lane);
  const Scope scope = current.site->scope;
  ScopedClocks released = state.sync.released;
  if (releases(order) && scope != Scope::thread) {
    state.of(*current.lane).released_at[current.address].join(state.snapshot(*current.lane), scope);
  }
  if (const ThreadState* own = state.find(*current.lane)) {
    released.join(own->sync.released);
    if (const auto found = own->released_at.find(current.address); found != own->released_at.end())
      released.join(found->second);
  }
  if (!released.empty() || history.release_sequence() != nullptr) {
    history.relaxed().release_sequence.write(state.membership(), released, scope, continues_sequence);
  }
}

[[gnu::noinline]] std::uint64_t access_atomic_slowly(Lane& lane, const emu::Site& site, const emu::Object& derived_from,
                                                     const emu::Atomic& atomic) {
  const emu::Object* object = validate(lane, site, derived_from, atomic.address, atomic.size);
  // The processor would trap, or be very slow, on an atomic that is not aligned.
  if (object == nullptr || !atomic.is_aligned()) return 0;
  if (object->shadow == nullptr) return atomic.execute(object->space);
  if (state_of(lane).operation->probing)
    return emu::Atomic{.address = atomic.address, .size = atomic.size, .op = AtomicOp::load, .wide = atomic.wide}
        .execute(object->space);

  CurrentAccess current(lane, site, *object);
  const std::uint64_t old = access_relaxed(current, atomic);
  if (current.met_unwritten) report_undefined_use(lane, site, note_undefined(lane, site, object, current.address));
  return old;
}

std::uint64_t access_atomic(Lane& lane, const emu::Site& site, const emu::Object& object, const emu::Atomic& atomic) {
  BlockState& state = state_of(lane);
  const bool shared = object.space == Space::shared;
  // In a kernel that never releases, such an update has nothing to record but its epoch.
  const bool simple = !state.activity->releases && atomic.op != AtomicOp::load && atomic.order == Order::relaxed &&
                      (site.scope == Scope::device || (shared && site.scope != Scope::thread)) &&
                      (atomic.size == 4 || atomic.size == 8) &&
                      has_cells(object, atomic.address, atomic.size, atomic.size, true);
  Cell* cells = cell_at(object.cells, reinterpret_cast<std::uintptr_t>(atomic.address) - object.begin);
  const Epoch self = epoch_of(state, lane, site);
  std::uint64_t old = 0;
  const auto execute = [&] { old = atomic.execute(object.space); };
  if (simple && (site.flags & emu::Site::kResultDropped) != 0) {
    const auto update_words = [&] {
      return std::ranges::all_of(std::span(cells, atomic.size / 4), [&](Cell& cell) {
        return try_quickly(cell, second_of(object, cell), CellAccess::update, state, self, shared);
      });
    };
    if (cross_checked(lane, site, object, atomic.address, atomic.size, update_words))
      return atomic.execute(object.space);
  } else if (simple && atomic.size == 4 && cross_checked(lane, site, object, atomic.address, 4, [&] {
               return try_quickly(*cells, second_of(object, *cells), CellAccess::observing_update, state, self, shared,
                                  execute);
             })) {
    if (!shared) state.last_flag_read = &site;
    return old;
  }
  return access_atomic_slowly(lane, site, object, atomic);
}

// The lane has made an acquiring fence.
void make_flags(Lane& lane) {
  BlockState& state = state_of(lane);
  static constexpr emu::Site kRead{.kind = emu::SiteKind::atomic_read};
  for (const std::uintptr_t address : std::exchange(state.unfenced_flags, {})) {
    const emu::Object& object = emu::object_at(lane, reinterpret_cast<const void*>(address));
    if (object.shadow == nullptr || object.freed) continue;
    const CurrentAccess read(lane, kRead, object);
    change_history(read, address, [&](History& history) { make_flag(history, read, address); });
  }
}

constexpr AccessClass kUpdate{emu::SiteKind::atomic_write, Scope::device};

// Whether no update by the block could race with what the history holds, or need more than to be added to it.
bool takes_any_update(History& history, BlockState& state) {
  const auto is_past = [&](Epoch epoch) { return standing_of(state, epoch) == Standing::past; };
  const auto is_harmless = [&](const History::Group& group) {
    if (group.type == kUpdate)
      return EpochOwner(group.epochs.back()).activity == state.activity || is_past(group.epochs.back());
    return group.type.kind != emu::SiteKind::async_write && group.epochs.size() <= History::kSmallGroup &&
           std::ranges::all_of(group.epochs, is_past);
  };
  return history.written && history.by_site.empty() &&
         (!history.has_relaxed() || (history.relaxed().observers.empty() && history.relaxed().overtaken.empty())) &&
         std::ranges::all_of(history.groups(), is_harmless);
}

// As observe() and publish() for each lane in turn. `last` is the last lane's access.
void observe_and_publish(const CurrentAccess& last, History& history, JointRelease& joint) {
  BlockState& state = state_of(*last.lane);
  ReleaseSequence& sequence = history.relaxed().release_sequence;
  const bool observes = last.site->form != emu::SiteForm::reduction;
  JointRelease::Update update{.released_by_block = state.sync.released, .scope = last.site->scope};
  if (observes && !sequence.empty() && !is_all_past(sequence, last)) {
    update.found_by_first = sequence.read(state.membership(), update.scope);
    if (sequence.only_source() != last.activity) state.operation->met_others = true;
  }
  ScopedClocks released = joint.released_by_warp();
  released.join(state.sync.released);
  sequence.write(state.membership(), released, update.scope, /*continues_sequence=*/true);

  if ((last.site->flags & emu::Site::kResultDropped) == 0) state.last_flag_read = last.site;
  (observes ? state.last_release_read : state.last_reduction) = last.site;
  if (!observes) return;
  update.everything = sequence.everything();
  joint.update = std::move(update);
  if (!history.is_flag()) state.unfenced_flags.insert(last.address);
}

}  // namespace

void fence_lanes(BlockState& state, unsigned warp_index, LaneMask lanes, Order order, Scope scope) {
  if (state.operation->probing) return;
  Lane* first = &state.block->lanes()[std::size_t{warp_index} * emu::kWarpSize];
  if (!state.try_fence_jointly(warp_index, lanes, order, scope)) {
    for (const unsigned lane_id : SetBits(lanes)) state.fence(first[lane_id], order, scope);
  }
  if (acquires(order)) make_flags(first[std::countr_zero(lanes)]);
}

bool try_update_jointly(const WarpAccess& update, const std::function<void()>& execute) {
  JointRelease* joint = update.state.joint_release_of(update.warp);
  if (joint == nullptr || joint->update || std::cmp_not_equal(std::popcount(update.active), joint->lane_count()) ||
      (update.site.flags & emu::Site::kPolls) != 0)
    return false;
  const unsigned last_lane = joint->lane_count() - 1;
  CurrentAccess last(update.state.block->lanes()[update.first_thread() + last_lane], update.site, update.object);
  last.address = update.object.begin + update.first;
  last.size = update.size;

  bool is_made = false;
  Shadow& shadow = *shadow_of(update.object);
  shadow.for_each_slot(last.address, last.size, true, [&](Shadow::Slot& slot) {
    if (slot.size != last.size) return;
    shadow.update(slot, &last, [&](History& history) {
      is_made = takes_any_update(history, update.state);
      if (!is_made) return;
      execute();
      observe_and_publish(last, history, *joint);
      for (unsigned lane_id = 0; lane_id < last_lane; ++lane_id)
        history.add_unchecked(update.epoch().plus_threads(lane_id), kUpdate);
      history.remember(last);
    });
  });
  return is_made;
}

std::uint64_t access_relaxed(CurrentAccess& current, const emu::Atomic& atomic) {
  BlockState& state = state_of(*current.lane);
  const emu::Site& site = *current.site;
  const auto address = reinterpret_cast<std::uintptr_t>(atomic.address);
  const bool reads = atomic.op != AtomicOp::store;
  const bool writes = atomic.op != AtomicOp::load;
  if (reads && (site.flags & emu::Site::kResultDropped) == 0 && current.object->space != Space::shared)
    state.last_flag_read = &site;
  const bool publishes =
      writes && current.activity->releases && (releases(atomic.order) || state.has_released(*current.lane, address));
  // A narrower scope leaves the host out anyway.
  const bool updates_pinned_memory =
      reads && writes && site.scope == Scope::system && current.object->space == Space::pinned;

  std::uint64_t old = 0;
  const auto execute = [&](History* history) {
    old = atomic.execute(current.object->space);
    if (history == nullptr) return;
    if (updates_pinned_memory) check_update_of_pinned_memory(*history, current);
    if (reads && history->release_sequence() != nullptr) observe(current, *history, atomic.order);
    if (atomic.has_written(old)) publish(current, *history, atomic.order, /*continues_sequence=*/reads);
  };
  record_relaxed(current, address, atomic.size, publishes || updates_pinned_memory, std::cref(execute));
  return old;
}

}  // namespace warpsan::detect

std::uint64_t warpsan::emu::hooks::on_atomic(Lane& lane, const Site& site, Object& object, const Atomic& atomic) {
  return detect::access_atomic(lane, site, object, atomic);
}

void warpsan::emu::hooks::on_fence(Lane& lane, Order order, Scope scope) {
  detect::fence_lanes(detect::state_of(lane), lane.warp(), 1U << lane.lane_id(), order, scope);
}
