// Compiled to bitcode, which the lowering pass links into each program and inlines. Sizes, alignments and `shared` are
// constants by then, so only one path of each function is left.
#include "detectors/access/entry_points.h"
#include "detectors/shadow/volatiles.h"
#include "emu/core/instructions/atomics.h"
#include "emu/core/instructions/inline_calls.h"

namespace warpsan::detect {

using emu::Lane;
using emu::Object;
using emu::Origin;
using emu::Site;

WARPSAN_INLINED FastState* __warpsan_fixed_fast_state(const Lane* lane) { return static_cast<FastState*>(lane->watch); }

// These two are for a shared variable.
WARPSAN_INLINED std::size_t __warpsan_fixed_limit(const Object* object) { return object->fast_size; }
WARPSAN_INLINED void* __warpsan_fixed_cells(const Object* object) { return object->cells; }

// Where an access's cells would be, and whether it has any: it is in bounds, aligned, and needs no special care.
struct Cells {
  Cell* first;
  bool exist;
};

WARPSAN_INLINED Cells __warpsan_cells(const Object* object, const void* address, std::size_t size, unsigned alignment,
                                      bool write) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) - object->begin;
  return {cell_at(object->cells, offset), has_cells(*object, address, size, alignment, write)};
}

// A shared variable is aligned for any access.
WARPSAN_INLINED Cells __warpsan_shared_cells(void* cells, std::size_t offset, std::size_t limit, std::size_t size,
                                             unsigned alignment) {
  return {cell_at(cells, offset), is_in_words(offset, limit, size) && offset % alignment == 0};
}

// If only some words succeed, the slow path finds its own records there, which is harmless.
template <class Try>
[[gnu::always_inline]] inline bool try_words(Cell* cells, std::size_t size, Try attempt) {
  if (size == 4) return attempt(*cells);
  const Cell* end = cells + size / 4;
#pragma clang loop unroll(disable)
  do {
    if (!attempt(*cells)) return false;
  } while (++cells != end);
  return true;
}

WARPSAN_INLINED Checked __warpsan_inlined_read(Lane* lane, const Site* site, Object* object, void* address,
                                               std::size_t size, const FastState* watch, Cell* cells, bool exist,
                                               bool shared) {
  const Stamp self = stamp_of(*watch, *lane, *site);
  if (!shared) look_ahead(static_cast<const std::uint32_t*>(address));
  if (exist && try_words(cells, size, [&](Cell& cell) __attribute__((always_inline)) {
        return try_read(cell, *watch, self, shared);
      })) [[likely]] {
    return {address, 0};
  }
  return size == 4 ? __warpsan_read_word(lane, site, object, address)
                   : __warpsan_read(lane, site, object, address, size);
}

WARPSAN_INLINED void* __warpsan_inlined_write(Lane* lane, const Site* site, Object* object, void* address,
                                              std::size_t size, std::uint64_t value, Origin origin,
                                              const FastState* watch, Cell* cells, bool exist, bool shared) {
  const Stamp self = stamp_of(*watch, *lane, *site);
  if (!shared) look_ahead(static_cast<const std::uint32_t*>(address));
  if (exist && origin == 0 && try_words(cells, size, [&](Cell& cell) __attribute__((always_inline)) {
        return try_write(cell, *watch, self, shared);
      })) [[likely]] {
    return address;
  }
  return __warpsan_write(lane, site, object, address, size, value, origin);
}

// These two are for shared memory.
WARPSAN_INLINED Checked __warpsan_inlined_volatile_read(Lane* lane, const Site* site, Object* object, void* address,
                                                        std::size_t size, const FastState* watch, Cell* cells,
                                                        bool exist) {
  const Stamp self = stamp_of(*watch, *lane, *site);
  if (exist && try_words(cells, size, [&](Cell& cell) __attribute__((always_inline)) {
        return try_volatile_read(cell, second_of(*object, cell), *watch, self);
      })) [[likely]] {
    return {address, 0};
  }
  return __warpsan_read(lane, site, object, address, size);
}

WARPSAN_INLINED void* __warpsan_inlined_volatile_write(Lane* lane, const Site* site, Object* object, void* address,
                                                       std::size_t size, std::uint64_t value, Origin origin,
                                                       const FastState* watch, Cell* cells, bool exist) {
  const Stamp self = stamp_of(*watch, *lane, *site);
  if (exist && origin == 0 && try_words(cells, size, [&](Cell& cell) __attribute__((always_inline)) {
        return try_volatile_write(cell, *watch, self);
      })) [[likely]] {
    return address;
  }
  return __warpsan_write(lane, site, object, address, size, value, origin);
}

// An object that has been freed since has no fast size.
WARPSAN_INLINED unsigned __warpsan_inlined_strided_read(Lane* lane, const Site* site, Object* object, const void* first,
                                                        std::ptrdiff_t step, unsigned count, const FastState* watch) {
  if (count == 0) return 0;
  if (watch->known_runs.has(run_of(*watch, *site, *object, first, step, count)) && object->fast_size != 0) [[likely]] {
    return count;
  }
  return __warpsan_read_strided(lane, site, object, first, step, count) != 0 ? count : 0;
}

WARPSAN_INLINED std::uint64_t __warpsan_inlined_shared_atomic(Lane* lane, const Site* site, Object* object,
                                                              void* address, std::uint64_t value,
                                                              std::uint64_t expected, AtomicOp op, Order order,
                                                              const FastState* watch, Cell* cell, bool exist) {
  const bool simple = (op == AtomicOp::add || op == AtomicOp::add_float) && order == Order::relaxed &&
                      (site->flags & Site::kResultDropped) != 0 && site->scope != Scope::thread;
  if (simple && exist && try_shared_update(*cell, *watch, stamp_of(*watch, *lane, *site))) [[likely]] {
    auto* word = static_cast<std::uint32_t*>(address);
    *word = op == AtomicOp::add ? *word + value : emu::add_floats(*word, value);
    return 0;
  }
  return __warpsan_rt_atomic(lane, site, object, address, value, expected, op, order);
}

WARPSAN_INLINED std::uint64_t __warpsan_inlined_atomic(Lane* lane, const Site* site, Object* object, void* address,
                                                       std::uint64_t value, std::uint64_t expected, AtomicOp op,
                                                       Order order, const FastState* watch, const Cell* cell,
                                                       bool exist) {
  const bool simple = op == AtomicOp::add && order == Order::relaxed && (site->flags & Site::kResultDropped) != 0 &&
                      site->scope == Scope::device;
  if (simple && exist && crowd_includes(peek(*cell), *watch, kAtomics, false)) [[likely]] {
    return __atomic_fetch_add(static_cast<std::uint32_t*>(address), value, __ATOMIC_RELAXED);
  }
  return __warpsan_rt_atomic(lane, site, object, address, value, expected, op, order);
}

WARPSAN_INLINED void* __warpsan_check_bounds(Lane* lane, const Site* site, char* address, std::size_t size,
                                             unsigned alignment, char* base, std::size_t limit,
                                             const emu::Variable* variable) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base);
  if (size <= limit && offset <= limit - size && (offset & (alignment - 1)) == 0) [[likely]] {
    return address;
  }
  return __warpsan_missed_bounds(lane, site, address, size, base, variable);
}

WARPSAN_INLINED void __warpsan_use(Lane* lane, const Site* site, Origin origin) {
  if (origin > emu::kAllBytes) [[unlikely]] {
    __warpsan_report_use(lane, site, origin);
  }
}

WARPSAN_INLINED Origin __warpsan_local_origin(Lane* lane, void* address, std::size_t size) {
  if (lane->watch_count == 0) [[likely]] {
    return 0;
  }
  return __warpsan_load_local_origin(lane, address, size);
}

WARPSAN_INLINED void __warpsan_set_local_origin(Lane* lane, void* address, std::size_t size, Origin origin) {
  if ((lane->watch_count | origin) != 0) [[unlikely]] {
    __warpsan_store_local_origin(lane, address, size, origin);
  }
}

WARPSAN_INLINED Origin __warpsan_piece_origin(Lane* lane, void* address, std::size_t size, Origin source) {
  if (source == 0) [[likely]] {
    return 0;
  }
  return __warpsan_load_origin(lane, address, size, source);
}

WARPSAN_INLINED void __warpsan_set_piece_origin(Lane* lane, void* address, std::size_t size, Origin origin) {
  if (origin != 0) [[unlikely]] {
    __warpsan_store_origin(lane, address, size, origin);
  }
}

WARPSAN_INLINED void __warpsan_copy_origins(Lane* lane, void* destination, void* from, std::size_t size,
                                            Origin source) {
  if (source != 0) [[unlikely]] {
    __warpsan_move_origins(lane, destination, from, size, source);
  }
}

WARPSAN_INLINED void __warpsan_rt_tag(Lane* lane, const Site* /*site*/, unsigned role, std::uint64_t position) {
  auto& watch = *static_cast<FastState*>(lane->watch);
  if (watch.first_tag == 0) return;
  // Each tag of a role with no positions gets one of its own, so that its accesses conflict with each other.
  if ((watch.roles_without_positions >> role & 1) != 0) position = ++watch.tags;
  const Stamp positions = Stamp{1} << watch.position_bits;
  lane->watch_bits = watch.first_tag + ((role * positions + (position & (positions - 1))) << kThreadShift);
}

}  // namespace warpsan::detect
