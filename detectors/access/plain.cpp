// Loads, stores and copies by device code that the inlined checks could not settle.
#include <cstring>

#include "detectors/access/entry_points.h"
#include "detectors/access/relaxed.h"
#include "detectors/findings/words.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/shadow/joining.h"
#include "detectors/shadow/volatiles.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {

using emu::Lane;
using emu::Object;
using emu::Origin;
using emu::Site;

namespace {

bool is_relaxed_scalar(const Site& site, const void* address, std::size_t size) {
  return AccessClass{site.kind}.is_volatile() && (site.flags & Site::kCopy) == 0 && size <= 8 &&
         std::has_single_bit(size) && reinterpret_cast<std::uintptr_t>(address) % size == 0;
}

[[gnu::noinline]] Checked read_slowly(Lane& lane, const Site& site, const Object& derived_from, void* address,
                                      std::size_t size) {
  const Object* object = admit(lane, site, derived_from, address, size);
  if (object == nullptr) return {harmless_address(false), 0};
  if (object->space == Space::local)
    return {address, lane.watch_count != 0 ? __warpsan_load_local_origin(&lane, address, size) : 0};
  BlockWatch& watch = watch_of(lane);
  if (object->shadow == nullptr || watch.operation->probing) return {address, 0};

  Accessor accessor(lane, site, *object);
  void* source = address;
  if (is_relaxed_scalar(site, address, size)) {
    // The value is fetched together with what it carries, and the load reads our copy.
    watch.volatile_value = access_relaxed(accessor, address, AtomicOp::load, 0, 0, Order::relaxed);
    source = &watch.volatile_value;
  } else {
    record(accessor, reinterpret_cast<std::uintptr_t>(address), size);
  }
  return {source, accessor.met_unwritten ? watch.note_undefined(lane, site, object, accessor.address) : 0};
}

[[gnu::noinline]] void* write_slowly(Lane& lane, const Site& site, const Object& derived_from, void* address,
                                     std::size_t size, std::uint64_t value, Origin origin) {
  const Object* object = admit(lane, site, derived_from, address, size);
  if (object == nullptr) return harmless_address(true);
  if (object->space == Space::local) {
    if ((lane.watch_count | origin) != 0) __warpsan_store_local_origin(&lane, address, size, origin);
    return address;
  }
  if (origin > emu::kAllBytes) report_undefined_use(lane, site, origin);
  if (object->shadow == nullptr) return address;
  if (watch_of(lane).operation->probing) return harmless_address(true);

  Accessor accessor(lane, site, *object);
  if (is_relaxed_scalar(site, address, size)) {
    access_relaxed(accessor, address, AtomicOp::store, value, 0, Order::relaxed);
    return harmless_address(true);
  }
  if ((site.flags & Site::kCopy) == 0 && size <= sizeof value) accessor.value = &value;
  record(accessor, reinterpret_cast<std::uintptr_t>(address), size);
  return address;
}

// Calls attempt(cell, second witness) on the cells of an aligned access, while it succeeds.
template <class Try>
[[gnu::always_inline]] inline bool try_cells(const Site& site, const Object& object, void* address, std::size_t size,
                                             Try attempt) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (size == 1 || size == 2) {
    if (value - object.begin >= object.fast_size || (value & (size - 1)) != 0) return false;
    auto part = shadow_of(object)->part_at(value, size);
    if (part.first == nullptr) part = shadow_of(object)->split_to(value, size);
    return attempt(*part.first, *part.second);
  }
  Cell* cells = size % 4 == 0 ? cells_of(object, address, size, site.alignment) : nullptr;
  if (cells == nullptr) return false;
  for (std::size_t i = 0; i < size / 4; ++i) {
    if (!attempt(cells[i], second_of(object, cells[i]))) return false;
  }
  return true;
}

bool is_simply_volatile(const Site& site, const Object& object) {
  return AccessClass{site.kind}.is_volatile() && object.space == Space::shared && (site.flags & Site::kPolls) == 0;
}

}  // namespace

[[gnu::noinline]] Checked __warpsan_read(Lane* lane, const Site* site, Object* object, void* address,
                                         std::size_t size) {
  const BlockWatch& watch = watch_of(*lane);
  const Stamp self = stamp_of(watch, *lane, *site);
  const bool shared = object->space == Space::shared;
  const bool plain = site->kind == emu::SiteKind::read;
  const bool settled =
      (plain || is_simply_volatile(*site, *object)) &&
      try_cells(*site, *object, address, size, [&](Cell& cell, Stamp& second) __attribute__((always_inline)) {
        return plain ? try_join(cell, second, watch, self, 0, shared) : try_volatile_read(cell, second, watch, self);
      });
  return settled ? Checked{address, 0} : read_slowly(*lane, *site, *object, address, size);
}

Checked __warpsan_read_part(Lane* lane, const Site* site, Object* object, void* address, std::size_t size) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (value - object->begin < object->fast_size && (value & (size - 1)) == 0) {
    const FastState& watch = watch_of(*lane);
    Cell* cell = shadow_of(*object)->part_at(value, size).first;
    if (cell != nullptr && try_read(*cell, watch, stamp_of(watch, *lane, *site), object->space == Space::shared))
      return {address, 0};
  }
  return __warpsan_read(lane, site, object, address, size);
}

Checked __warpsan_read_word(Lane* lane, const Site* site, Object* object, void* address) {
  if (!has_cells(*object, address, 4, 4)) return read_slowly(*lane, *site, *object, address, 4);
  Cell& cell = *cells_of(*object, address, 4, 4);
  const BlockWatch& watch = watch_of(*lane);
  const Stamp self = stamp_of(watch, *lane, *site);
  if (try_second_read(cell, second_of(*object, cell), watch, self, object->space == Space::shared)) return {address, 0};
  return __warpsan_read(lane, site, object, address, 4);
}

void* __warpsan_write(Lane* lane, const Site* site, Object* object, void* address, std::size_t size,
                      std::uint64_t value, Origin origin) {
  const BlockWatch& watch = watch_of(*lane);
  const Stamp self = stamp_of(watch, *lane, *site);
  const bool shared = object->space == Space::shared;
  const bool plain = site->kind == emu::SiteKind::write;
  const bool settled =
      origin == 0 && object->space != Space::constant && (plain || is_simply_volatile(*site, *object)) &&
      try_cells(*site, *object, address, size, [&](Cell& cell, Stamp& second) __attribute__((always_inline)) {
        return plain ? try_overwrite(cell, second, watch, self, shared) : try_volatile_write(cell, watch, self);
      });
  return settled ? address : write_slowly(*lane, *site, *object, address, size, value, origin);
}

void* __warpsan_missed_bounds(Lane* lane, const Site* site, void* address, std::size_t size, void* base,
                              const emu::Variable* variable) {
  Object object{};
  object.begin = reinterpret_cast<std::uintptr_t>(base);
  object.size = variable->size;
  object.variable = variable;
  object.space = variable->space;
  const Attempt attempt{*watch_of(*lane).activity, lane, *site, reinterpret_cast<std::uintptr_t>(address), size};
  if (size == 0) return address;
  if (!admit(attempt, object)) return harmless_address(AccessClass{site->kind}.writes());
  report_misaligned(attempt, object);
  return address;
}

void __warpsan_rt_claim(Lane* lane, const Site* site, void* address, std::size_t bytes) {
  const Object* object = emu::find_object(address);
  const Call* call = watch_of(*lane).operation->call.get();
  if (object == nullptr || call == nullptr || call->internal) return;
  is_within_vector({*watch_of(*lane).activity, lane, *site, reinterpret_cast<std::uintptr_t>(address), bytes}, *object);
}

void __warpsan_rt_overrun(Lane* lane, const Site* /*site*/, long long offset, long long bound) {
  const Call* call = watch_of(*lane).operation->call.get();
  if (call != nullptr && !is_muted(*lane)) report_outside_vector(*call, Party(lane->watch_bits).role(), offset, bound);
}

// The copy happens at once. Its destination is marked as the copy's until a wait makes it an ordinary write.
void __warpsan_rt_async_copy(Lane* lane, const Site* /*site*/, void* destination, void* source, std::size_t bytes,
                             const Site* reading, const Site* writing, const Site* completed) {
  const Checked from = read_slowly(*lane, *reading, emu::no_memory, source, bytes);
  if (write_slowly(*lane, *writing, emu::no_memory, destination, bytes, 0, 0) != destination) return;
  if (from.address == source) std::memmove(destination, source, bytes);
  if (from.origin != 0) __warpsan_move_origins(lane, destination, source, bytes, from.origin);
  LaneWatch& own = watch_of(*lane).of(*lane);
  own.async_copies.push_back({reinterpret_cast<std::uintptr_t>(destination), bytes, completed, own.async_groups});
}

void __warpsan_rt_async_commit(Lane* lane, const Site* /*site*/) { ++watch_of(*lane).of(*lane).async_groups; }

void __warpsan_rt_async_wait(Lane* lane, const Site* /*site*/, unsigned pending) {
  LaneWatch& own = watch_of(*lane).of(*lane);
  std::erase_if(own.async_copies, [&](const AsyncCopy& copy) {
    if (copy.group + pending >= own.async_groups) return false;
    const Object* object = emu::__warpsan_resolve_outside_arena(lane, reinterpret_cast<void*>(copy.destination));
    if (object->shadow != nullptr && copy.bytes != 0)
      complete_async_write(Accessor(*lane, *copy.completed, *object), copy.destination, copy.bytes);
    return true;
  });
}

}  // namespace warpsan::detect

std::string_view warpsan::emu::hooks::on_string_read(Lane& lane, const Site& site, const char* text) {
  const Object* object = __warpsan_resolve_outside_arena(&lane, text);
  if (object->space == Space::local) return text;
  const auto start = reinterpret_cast<std::uintptr_t>(text);
  const bool inside = object->space != Space::none && !object->freed && object->contains(start, 1);
  const std::size_t length = inside ? strnlen(text, object->begin + object->size - start) : 0;
  detect::__warpsan_read(&lane, &site, &no_memory, const_cast<char*>(text), length + 1);
  return inside ? std::string_view(text, length) : "(invalid)";
}
