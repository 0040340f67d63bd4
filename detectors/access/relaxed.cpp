#include "detectors/access/relaxed.h"

#include "detectors/access/entry_points.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/shadow/joining.h"
#include "emu/core/instructions/atomics.h"

namespace warpsan::detect {

using emu::Lane;

namespace {

void observe(const Accessor& accessor, const Flag& flag, Order order) {
  const Activity* source = flag.only_source();
  if (source != nullptr && source != accessor.activity && source->kind != Activity::Kind::host &&
      knows(*accessor.clock, *source))
    return;
  BlockWatch& watch = watch_of(*accessor.lane);
  const ScopedClocks found = flag.read(watch.membership(), accessor.site->scope);
  ThreadSync& sync = watch.sync_of(*accessor.lane);
  watch.last_release_read = accessor.site;
  sync.observed.add(flag.lineage(), found);
  sync.out_of_scope = flag.everything();
  if (acquires(order)) found.add_to(sync.acquired, accessor.site->scope);
  if (source != accessor.activity) watch.operation->met_others = true;
}

void publish(const Accessor& accessor, History& history, Order order, bool continues_sequence) {
  BlockWatch& watch = watch_of(*accessor.lane);
  const Scope scope = accessor.site->scope;
  ScopedClocks released = watch.sync.released;
  if (releases(order) && scope != Scope::thread) {
    watch.of(*accessor.lane).released_at[accessor.address].join(watch.snapshot(*accessor.lane), scope);
  }
  if (const LaneWatch* own = watch.find(*accessor.lane)) {
    released.join(own->sync.released);
    if (const auto found = own->released_at.find(accessor.address); found != own->released_at.end())
      released.join(found->second);
  }
  if (!released.empty() || history.flag() != nullptr) {
    history.relaxed().flag.write(watch.membership(), released, scope, continues_sequence);
  }
}

}  // namespace

std::uint64_t access_relaxed(Accessor& accessor, void* address, AtomicOp op, std::uint64_t value,
                             std::uint64_t expected, Order order) {
  BlockWatch& watch = watch_of(*accessor.lane);
  const emu::Site& site = *accessor.site;
  const bool writes = op != AtomicOp::load;
  if (op != AtomicOp::store && (site.flags & emu::Site::kResultDropped) == 0 && accessor.object->space != Space::shared)
    watch.last_flag_read = &site;
  const bool publishes =
      writes && accessor.activity->releases &&
      (releases(order) || watch.has_released(*accessor.lane, reinterpret_cast<std::uintptr_t>(address)));

  std::uint64_t old = 0;
  const auto perform = [&](History* history) {
    old = emu::perform_atomic(address, site.size, op, value, expected, accessor.object->space == Space::shared);
    if (history == nullptr) return;
    if (op != AtomicOp::store && history->flag() != nullptr) observe(accessor, *history->flag(), order);
    if (writes && (op != AtomicOp::compare_exchange || old == expected))
      publish(accessor, *history, order, op != AtomicOp::store);
  };
  record_relaxed(accessor, reinterpret_cast<std::uintptr_t>(address), site.size, publishes, std::cref(perform));
  return old;
}

namespace {

[[gnu::noinline]] std::uint64_t update_slowly(Lane& lane, const emu::Site& site, const emu::Object& derived_from,
                                              void* address, std::uint64_t value, std::uint64_t expected, AtomicOp op,
                                              Order order) {
  const emu::Object* object = admit(lane, site, derived_from, address, site.size);
  // The processor would trap, or be very slow, on an atomic that is not aligned.
  if (object == nullptr || (reinterpret_cast<std::uintptr_t>(address) & (site.size - 1)) != 0) return 0;
  if (object->shadow == nullptr) return emu::perform_atomic(address, site.size, op, value, expected);
  BlockWatch& watch = watch_of(lane);
  if (watch.operation->probing) return emu::perform_atomic(address, site.size, AtomicOp::load, 0, 0);

  Accessor accessor(lane, site, *object);
  const std::uint64_t old = access_relaxed(accessor, address, op, value, expected, order);
  if (accessor.met_unwritten)
    report_undefined_use(lane, site, watch.note_undefined(lane, site, object, accessor.address));
  return old;
}

}  // namespace

std::uint64_t __warpsan_rt_atomic(Lane* lane, const emu::Site* site, emu::Object* object, void* address,
                                  std::uint64_t value, std::uint64_t expected, AtomicOp op, Order order) {
  BlockWatch& watch = watch_of(*lane);
  const bool shared = object->space == Space::shared;
  // In a kernel that never releases, such an update has nothing to do but leave its stamp.
  const bool simple = !watch.activity->releases && op != AtomicOp::load && order == Order::relaxed &&
                      (site->scope == Scope::device || (shared && site->scope != Scope::thread)) && site->size >= 4 &&
                      has_cells(*object, address, site->size, site->size, true);
  Cell* cells = cell_at(object->cells, reinterpret_cast<std::uintptr_t>(address) - object->begin);
  const Stamp self = stamp_of(watch, *lane, *site);
  std::uint64_t old = 0;
  const auto perform = [&] { old = emu::perform_atomic(address, site->size, op, value, expected, shared); };
  if (simple && (site->flags & emu::Site::kResultDropped) != 0) {
    bool joined = true;
    for (unsigned i = 0; joined && i < site->size / 4; ++i)
      joined = try_join(cells[i], second_of(*object, cells[i]), watch, self, kAtomics, shared);
    if (joined) return emu::perform_atomic(address, site->size, op, value, expected, shared);
  } else if (simple && site->size == 4 && try_ticket(*cells, watch, self, shared, perform)) {
    if (!shared) watch.last_flag_read = site;
    return old;
  }
  return update_slowly(*lane, *site, *object, address, value, expected, op, order);
}

void __warpsan_rt_fence(Lane* lane, const emu::Site* /*site*/, Order order, Scope scope) {
  if (!watch_of(*lane).operation->probing) watch_of(*lane).fence(*lane, order, scope);
}

}  // namespace warpsan::detect
