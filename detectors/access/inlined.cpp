// The fast paths. This file is compiled to bitcode, which the compiler links into each program and inlines. Sizes,
// alignments and `shared` are constants by then, so only one path of each function is left.
#include "detectors/access/cells.h"
#include "detectors/memory/requirements.h"
#include "detectors/uninitialized/local_shadow.h"
#include "emu/core/instructions/atomics.h"
#include "emu/core/instructions/inline_calls.h"

namespace warpsan::detect {

using emu::Lane;
using emu::Object;
using emu::Origin;
using emu::Site;

WARPSAN_INLINED FastState* __warpsan_fixed_fast_state(const Lane* lane) {
  return static_cast<FastState*>(lane->detector_state);
}

// These two are for a shared variable.
WARPSAN_INLINED std::size_t __warpsan_fixed_limit(const Object* object) { return object->fast_size; }
WARPSAN_INLINED void* __warpsan_fixed_cells(const Object* object) { return object->cells; }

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
[[gnu::always_inline]] inline bool try_words(const Lane& lane, const Site& site, const Object& object,
                                             const void* address, std::size_t size, Cell* cells, Try attempt) {
  return cross_checked(lane, site, object, address, size, [&]() __attribute__((always_inline)) {
    if (size == 4) return attempt(*cells);
    const Cell* end = cells + size / 4;
#pragma clang loop unroll(disable)
    do {
      if (!attempt(*cells)) return false;
    } while (++cells != end);
    return true;
  });
}

WARPSAN_INLINED Checked __warpsan_inlined_read(Lane* lane, const Site* site, Object* object, void* address,
                                               std::size_t size, const FastState* state, Cell* cells, bool exist,
                                               bool shared) {
  if (exist && state->left_out) [[unlikely]] {
    return {address, 0};
  }
  const Epoch self = epoch_of(*state, *lane, *site);
  if (!shared) look_ahead(static_cast<const std::uint32_t*>(address));
  if (exist && try_words(*lane, *site, *object, address, size, cells, [&](Cell& cell) __attribute__((always_inline)) {
        return !may_be_stale(cell, *state, *site) && try_read(cell, *state, self, shared);
      })) [[likely]] {
    return {address, 0};
  }
  return size == 4 ? emu::__warpsan_read_word(lane, site, object, address)
                   : emu::__warpsan_read(lane, site, object, address, size);
}

WARPSAN_INLINED void* __warpsan_inlined_write(Lane* lane, const Site* site, Object* object, void* address,
                                              std::size_t size, std::uint64_t value, Origin origin,
                                              const FastState* state, Cell* cells, bool exist, bool shared) {
  if (exist && shared && state->left_out) [[unlikely]] {
    return address;
  }
  const Epoch self = epoch_of(*state, *lane, *site);
  if (!shared) look_ahead(static_cast<const std::uint32_t*>(address));
  if (exist && origin == 0 &&
      try_words(*lane, *site, *object, address, size, cells, [&](Cell& cell) __attribute__((always_inline)) {
        return try_write(cell, *state, self, shared);
      })) [[likely]] {
    return address;
  }
  return emu::__warpsan_write(lane, site, object, address, size, value, origin);
}

// A cached read is stale if its object has since been freed, which leaves it no fast size.
WARPSAN_INLINED unsigned __warpsan_inlined_strided_read(Lane* lane, const Site* site, Object* object, const void* first,
                                                        std::ptrdiff_t step, unsigned count, const FastState* state) {
  if (count == 0) return 0;
  const StridedRead read = strided_read_of(*state, *site, *object, first, step, count);
  if (state->strided_reads.has(read) && object->fast_size != 0) [[likely]] {
    const MirrorLock lock;
    if (!state->left_out) cross_check_strided(*lane, *site, read);
    return count;
  }
  return emu::__warpsan_read_strided(lane, site, object, first, step, count) != 0 ? count : 0;
}

WARPSAN_INLINED std::uint64_t __warpsan_inlined_shared_atomic(Lane* lane, const Site* site, Object* object,
                                                              void* address, std::uint64_t value,
                                                              std::uint64_t expected, AtomicOp op, Order order,
                                                              const FastState* state, Cell* cell, bool exist) {
  const bool simple = (op == AtomicOp::add || op == AtomicOp::add_float) && order == Order::relaxed &&
                      (site->flags & Site::kResultDropped) != 0 && site->scope != Scope::thread;
  if (simple && exist &&
      try_words(*lane, *site, *object, address, 4, cell, [&](Cell& own) __attribute__((always_inline)) {
        return try_shared_update(own, *state, epoch_of(*state, *lane, *site));
      })) [[likely]] {
    emu::add_in_shared_memory(address, op, value);
    return 0;
  }
  return emu::__warpsan_rt_atomic(lane, site, object, address, value, expected, op, order);
}

WARPSAN_INLINED std::uint64_t __warpsan_inlined_atomic(Lane* lane, const Site* site, Object* object, void* address,
                                                       std::uint64_t value, std::uint64_t expected, AtomicOp op,
                                                       Order order, const FastState* state, const Cell* cell,
                                                       bool exist) {
  const bool simple = op == AtomicOp::add && order == Order::relaxed && (site->flags & Site::kResultDropped) != 0 &&
                      site->scope == Scope::device;
  if (simple && exist && cross_checked(*lane, *site, *object, address, 4, [&]() __attribute__((always_inline)) {
        return reader_set_includes(cell->peek(), *state, CellAccess::update, false);
      })) [[likely]] {
    return emu::add_in_global_memory(address, value);
  }
  return emu::__warpsan_rt_atomic(lane, site, object, address, value, expected, op, order);
}

WARPSAN_INLINED void __warpsan_resize_local(Object* object, std::size_t size) { object->size = size; }
WARPSAN_INLINED Object* __warpsan_innermost_local(const Lane* lane) { return lane->locals; }
WARPSAN_INLINED void __warpsan_restore_locals(Lane* lane, Object* innermost) { lane->locals = innermost; }

[[gnu::always_inline]] inline bool is_in_bounds(const char* address, std::size_t size, unsigned alignment,
                                                const char* base, std::size_t limit) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base);
  return size <= limit && offset <= limit - size && (offset & (alignment - 1)) == 0;
}

WARPSAN_INLINED void* __warpsan_check_interleaved_bounds(Lane* lane, const Site* site, char* address, std::size_t size,
                                                         unsigned alignment, char* base, std::size_t limit,
                                                         const emu::Variable* variable) {
  if (is_in_bounds(address, size, alignment, base, limit)) [[likely]] {
    return address;
  }
  emu::__warpsan_missed_interleaved_bounds(lane, site, address, size, base, variable);
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base);
  if (!AccessClass{site->kind}.writes() && offset % alignment == 0 && emu::ends_in_last_word(offset, size, limit))
    return address;
  return reinterpret_cast<void*>(emu::kSpareInterleavedLocal);
}

WARPSAN_INLINED void* __warpsan_check_bounds(Lane* lane, const Site* site, char* address, std::size_t size,
                                             unsigned alignment, char* base, std::size_t limit,
                                             const emu::Variable* variable) {
  if (is_in_bounds(address, size, alignment, base, limit)) [[likely]] {
    return address;
  }
  return emu::__warpsan_missed_bounds(lane, site, address, size, base, variable);
}

WARPSAN_INLINED void __warpsan_rt_require(Lane* lane, const Site* site, Object* object, void* address,
                                          unsigned alignment, Window window) {
  if ((reinterpret_cast<std::uintptr_t>(address) & (alignment - 1)) != 0 || !is_in_window(object->space, window))
      [[unlikely]] {
    emu::__warpsan_missed_requirement(lane, site, object, address, alignment, window);
  }
}

WARPSAN_INLINED void __warpsan_check_subscript(Lane* lane, const Site* site, std::size_t index, std::size_t extent,
                                               const Object* object, const void* address) {
  if (index >= extent) [[unlikely]] {
    emu::__warpsan_missed_row(lane, site, index, extent, object, address);
  }
}

WARPSAN_INLINED void __warpsan_leave_recursion(Lane* lane, unsigned bytes) { lane->recursion_bytes -= bytes; }
WARPSAN_INLINED void __warpsan_reset_recursion(Lane* lane) { lane->recursion_bytes = 0; }

WARPSAN_INLINED void __warpsan_use(Lane* lane, const Site* site, Origin origin) {
  if (origin > emu::kAllBytes) [[unlikely]] {
    emu::__warpsan_report_use(lane, site, origin);
  }
}

WARPSAN_INLINED Origin __warpsan_unset_origin(const Site* site) {
  return emu::origin_of(site->id, emu::kUnread | emu::kAllBytes);
}

WARPSAN_INLINED Origin __warpsan_read_value(Lane* lane, const Site* site, Origin origin) {
  if ((origin & emu::kUnread) == 0) [[likely]] {
    return origin;
  }
  return emu::__warpsan_note_read(lane, site, origin);
}

// For an access whose check has rejected it if it writes and is not so aligned.
[[gnu::always_inline]] inline Origin* aligned_words(std::byte* shadow) { return reinterpret_cast<Origin*>(shadow); }

[[gnu::always_inline]] inline bool is_part_of_a_word(std::size_t size, unsigned alignment) {
  return size < 4 && size <= alignment;
}

// For up to 8 bytes. It may be wrong in saying no, if an undefined byte shares a word with them.
[[gnu::always_inline]] inline bool are_defined(std::byte* shadow, std::size_t size, unsigned alignment) {
  if (is_part_of_a_word(size, alignment))
    return (word_of(shadow) >> position_in_word(shadow) & ((1U << size) - 1)) == 0;
  if (alignment >= 4) return (aligned_words(shadow)[0] | (size > 4 ? aligned_words(shadow)[1] : 0)) == 0;
  return (word_of(shadow) | (size > 4 ? word_of(shadow + 4) : 0) |
          (alignment < size ? word_of(shadow + size - 1) : 0)) == 0;
}

WARPSAN_INLINED Origin __warpsan_local_origin(Lane* lane, const Site* site, std::byte* shadow, std::size_t size,
                                              unsigned alignment) {
  if (are_defined(shadow, size, alignment)) [[likely]] {
    return 0;
  }
  return emu::__warpsan_load_local_origin(lane, site, shadow, size);
}

WARPSAN_INLINED void __warpsan_set_local_origin(Lane* lane, std::byte* shadow, std::size_t size, unsigned alignment,
                                                Origin origin) {
  const bool is_whole_words = size % 4 == 0 && alignment >= 4;
  const bool is_simple = is_whole_words || is_part_of_a_word(size, alignment);
  if (origin != 0 || (!is_simple && !are_defined(shadow, size, alignment))) [[unlikely]] {
    emu::__warpsan_store_local_origin(lane, shadow, size, origin);
  } else if (is_whole_words) {
    aligned_words(shadow)[0] = 0;
    if (size > 4) aligned_words(shadow)[1] = 0;
  } else if (is_simple) {
    set_local_bytes(shadow, size, 0);
  }
}

WARPSAN_INLINED Origin __warpsan_any_local_origin(std::byte* shadow, std::size_t size) {
  if (size == 0) return 0;
  if (size <= 8) return word_of(shadow) | word_of(shadow + size / 2) | word_of(shadow + size - 1);
  Origin any = word_of(shadow + size - 1);
#pragma clang loop vectorize(disable) unroll(disable)
  for (std::size_t offset = 0; offset < size; offset += 4) any |= word_of(shadow + offset);
  return any;
}

WARPSAN_INLINED void __warpsan_fill_local_origins(Lane* lane, std::byte* shadow, std::size_t size, unsigned alignment,
                                                  Origin origin) {
  constexpr std::size_t kLongestInlinedFill = 64;
  if (size != 0 && is_part_of_a_word(size, alignment)) {
    set_local_bytes(shadow, size, origin);
  } else if (alignment < 4 || size % 4 != 0) {
    if ((origin | __warpsan_any_local_origin(shadow, size)) != 0)
      emu::__warpsan_fill_local_bytes(lane, shadow, size, origin);
  } else if (origin == 0) {
    __builtin_memset(shadow, 0, size);
  } else if (size > kLongestInlinedFill) {
    emu::__warpsan_fill_local_bytes(lane, shadow, size, origin);
  } else {
#pragma clang loop vectorize(disable) unroll(disable)
    for (std::size_t i = 0; i < size / 4; ++i) aligned_words(shadow)[i] = origin;
  }
}

WARPSAN_INLINED void __warpsan_fill_interleaved_origins(std::byte* shadow, std::size_t size, Origin origin) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (std::size_t i = 0; i < size / 4; ++i) aligned_words(shadow)[i] = origin != 0 ? origin | emu::kAllBytes : 0;
}

WARPSAN_INLINED Origin __warpsan_piece_origin(Lane* lane, const Site* site, void* address, std::size_t size,
                                              Origin source) {
  if (source == 0) [[likely]] {
    return 0;
  }
  return emu::__warpsan_load_origin(lane, site, address, size, source);
}

WARPSAN_INLINED void __warpsan_set_piece_origin(Lane* lane, const Site* site, void* address, std::size_t size,
                                                Origin origin) {
  if (origin != 0) [[unlikely]] {
    emu::__warpsan_store_origin(lane, site, address, size, origin);
  }
}

WARPSAN_INLINED void __warpsan_copy_origins(Lane* lane, const Site* site, void* destination,
                                            std::byte* destination_shadow, void* from, std::byte* from_shadow,
                                            std::size_t size, Origin source) {
  if (source != 0) [[unlikely]] {
    emu::__warpsan_move_origins(lane, site, destination, destination_shadow, from, from_shadow, size, source);
  }
}

WARPSAN_INLINED void __warpsan_pass_origin(Lane* lane, unsigned word, Origin origin) {
  lane->block->passed_origins[word] = origin;
}
WARPSAN_INLINED Origin __warpsan_passed_origin(const Lane* lane, unsigned word) {
  return lane->block->passed_origins[word];
}

WARPSAN_INLINED void __warpsan_rt_tag(Lane* lane, const Site* /*site*/, unsigned role, std::uint64_t position) {
  auto& state = *static_cast<FastState*>(lane->detector_state);
  if (!state.first_tag) return;
  // Each tag of a role with no positions gets one of its own, so that its accesses conflict with each other.
  if ((state.roles_without_positions >> role & 1) != 0) position = ++state.tags;
  const std::uint64_t positions = std::uint64_t{1} << state.position_bits;
  lane->epoch_bits = state.first_tag.plus_threads(role * positions + (position & (positions - 1))).bits();
}

}  // namespace warpsan::detect
