// Loads, stores and copies by device code that the inlined checks could not handle.
#include <cstring>

#include "detectors/access/cells.h"
#include "detectors/access/relaxed.h"
#include "detectors/memory/runaway.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/shadow/quick_judge.h"
#include "detectors/shadow/shared_filter.h"
#include "detectors/uninitialized/local_shadow.h"
#include "detectors/uninitialized/origins.h"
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
  const Object* object = validate(lane, site, derived_from, address, size);
  if (object == nullptr) return {harmless_address(false), 0};
  if (object->space == Space::local) return {address, read_local(lane, site, address, size)};
  BlockState& state = state_of(lane);
  if (object->shadow == nullptr || state.operation->probing) return {address, 0};

  CurrentAccess current(lane, site, *object);
  void* source = address;
  if (is_relaxed_scalar(site, address, size)) {
    // The value must be read together with its release sequence, so the load happens here and the kernel reads a copy.
    state.volatile_value = access_relaxed(current, {.address = address, .size = site.size, .op = AtomicOp::load});
    source = &state.volatile_value;
  } else {
    record(current, reinterpret_cast<std::uintptr_t>(address), size);
  }
  if (!current.met_unwritten || state.left_out) return {source, 0};
  return {source, note_undefined(lane, site, object, current.address, size)};
}

[[gnu::noinline]] void* write_slowly(Lane& lane, const Site& site, const Object& derived_from, void* address,
                                     std::size_t size, std::uint64_t value, Origin origin) {
  const Object* object = validate(lane, site, derived_from, address, size);
  if (object == nullptr) return harmless_address(true);
  if (origin != 0 && (site.flags & Site::kStoresComputed) != 0) origin |= emu::kComputed | emu::kAllBytes;
  if (object->space == Space::local) {
    write_local(lane, address, size, origin);
    return address;
  }
  if (origin != 0 && !is_unset_local_unchanged(origin, object->space))
    report_undefined_use(lane, site, origin, object->space);
  if (object->shadow == nullptr) return address;
  if (state_of(lane).operation->probing) return harmless_address(true);

  CurrentAccess current(lane, site, *object);
  if (is_relaxed_scalar(site, address, size)) {
    // The store happens here, together with what it releases, and the kernel's own goes nowhere.
    access_relaxed(current, {.address = address, .value = value, .size = site.size, .op = AtomicOp::store});
    return harmless_address(true);
  }
  if ((site.flags & Site::kCopy) == 0 && size <= sizeof value) current.value = &value;
  record(current, reinterpret_cast<std::uintptr_t>(address), size);
  if (is_unset_local_unchanged(origin, object->space)) emu::__warpsan_store_origin(&lane, &site, address, size, origin);
  return address;
}

// Takes an aligned access through its cells, for as long as the table has a row for each.
[[gnu::always_inline]] inline bool try_cells(Lane& lane, const Site& site, const Object& object, void* address,
                                             std::size_t size, CellAccess access) {
  BlockState& state = state_of(lane);
  const auto attempt = [&](Cell& cell, Epoch& second) __attribute__((always_inline)) {
    return !may_be_stale(cell, state, site) &&
           try_quickly(cell, second, access, state, epoch_of(state, lane, site), object.space == Space::shared);
  };
  return cross_checked(lane, site, object, address, size, [&]() __attribute__((always_inline)) {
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
  });
}

// See FastState::left_out.
bool goes_unrecorded(const FastState& state, const Object& object, const void* address, std::size_t size) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) - object.begin;
  return state.left_out && offset < object.fast_size && size <= object.fast_size - offset;
}

// In a kernel that can release, a volatile access may be part of a release sequence.
bool is_simply_volatile(const FastState& state, const Site& site, const Object& object) {
  return AccessClass{site.kind}.is_volatile() && object.space == Space::shared && (site.flags & Site::kPolls) == 0 &&
         state.independence != Independence::none;
}

}  // namespace

extern "C" [[gnu::noinline]] Checked __warpsan_read(Lane* lane, const Site* site, Object* object, void* address,
                                                    std::size_t size) {
  const FastState& state = state_of(*lane);
  const bool is_recorded = site->kind == emu::SiteKind::read
                               ? goes_unrecorded(state, *object, address, size) ||
                                     try_cells(*lane, *site, *object, address, size, CellAccess::read)
                               : is_simply_volatile(state, *site, *object) &&
                                     try_cells(*lane, *site, *object, address, size, CellAccess::volatile_read);
  return is_recorded ? Checked{address, 0} : read_slowly(*lane, *site, *object, address, size);
}

extern "C" Checked __warpsan_read_part(Lane* lane, const Site* site, Object* object, void* address, std::size_t size) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (value - object->begin < object->fast_size && (value & (size - 1)) == 0) {
    const FastState& state = state_of(*lane);
    if (state.left_out) return {address, 0};
    Cell* cell = shadow_of(*object)->part_at(value, size).first;
    if (cell != nullptr && cross_checked(*lane, *site, *object, address, size, [&]() __attribute__((always_inline)) {
          return !may_be_stale(*cell, state, *site) &&
                 try_read(*cell, state, epoch_of(state, *lane, *site), object->space == Space::shared);
        }))
      return {address, 0};
  }
  return __warpsan_read(lane, site, object, address, size);
}

extern "C" Checked __warpsan_read_word(Lane* lane, const Site* site, Object* object, void* address) {
  return try_cells(*lane, *site, *object, address, 4, CellAccess::read)
             ? Checked{address, 0}
             : read_slowly(*lane, *site, *object, address, 4);
}

extern "C" void* __warpsan_write(Lane* lane, const Site* site, Object* object, void* address, std::size_t size,
                                 std::uint64_t value, Origin origin) {
  const FastState& state = state_of(*lane);
  const bool plain = site->kind == emu::SiteKind::write;
  if (plain && object->space == Space::shared && goes_unrecorded(state, *object, address, size)) return address;
  const bool is_recorded = origin == 0 && object->space != Space::constant &&
                           (plain ? try_cells(*lane, *site, *object, address, size, CellAccess::write)
                                  : is_simply_volatile(state, *site, *object) &&
                                        try_cells(*lane, *site, *object, address, size, CellAccess::volatile_write));
  return is_recorded ? address : write_slowly(*lane, *site, *object, address, size, value, origin);
}

extern "C" void* __warpsan_missed_bounds(Lane* lane, const Site* site, void* address, std::size_t size, void* base,
                                         const emu::Variable* variable) {
  Object object{};
  object.begin = reinterpret_cast<std::uintptr_t>(base);
  object.size = variable->size;
  object.variable = variable;
  object.space = variable->space;
  const UncheckedAccess access{*state_of(*lane).activity, lane, *site, reinterpret_cast<std::uintptr_t>(address), size};
  if (size == 0) return address;
  if (!validate(access, object)) {
    if (object.space == Space::local && !AccessClass{site->kind}.writes() &&
        emu::ends_in_last_word(access.address - object.begin, size, object.size))
      return address;
    count_rejected_access(*lane, *site);
    return harmless_address(AccessClass{site->kind}.writes());
  }
  report_misaligned(access, object);
  // The write of its shadow would damage two origins.
  return AccessClass{site->kind}.writes() ? harmless_address(true) : address;
}

// The spare local must read as defined zeros, whatever was written there last.
extern "C" void __warpsan_missed_interleaved_bounds(Lane* lane, const Site* site, void* address, std::size_t size,
                                                    void* base, const emu::Variable* variable) {
  __warpsan_missed_bounds(lane, site, address, size, base, variable);
  if (site->size == 0 || size > emu::kLongestRejectedAccess) return;
  auto* spare = reinterpret_cast<std::byte*>(emu::kSpareInterleavedLocal);
  for (std::byte* first : {spare, spare + emu::distance_to_shadow(variable->size)})
    fill_local_shadow(*lane, first, emu::distance_to_shadow(size), 0);
}

extern "C" Checked __warpsan_read_in_warp(Lane* lane, const Site* site, Object* object, void* address,
                                          std::size_t size) {
  hand_over_from_filter(*object, address, size);
  return size == 0 ? Checked{address, 0} : __warpsan_read(lane, site, object, address, size);
}

extern "C" void* __warpsan_write_in_warp(Lane* lane, const Site* site, Object* object, void* address, std::size_t size,
                                         std::uint64_t value, Origin origin) {
  hand_over_from_filter(*object, address, size);
  return size == 0 ? address : __warpsan_write(lane, site, object, address, size, value, origin);
}

extern "C" void __warpsan_missed_row(Lane* lane, const Site* site, std::size_t index, std::size_t extent,
                                     const Object* object, const void* address) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  // An access that leaves its whole array is an error, which its own check reports.
  const bool is_rejected =
      address == harmless_address(false) || address == harmless_address(true) || value == emu::kSpareInterleavedLocal;
  if (object == &emu::local_memory ? is_rejected : !object->contains(value, 1)) return;
  warn_of_row_overrun({*state_of(*lane).activity, lane, *site, value, site->size}, *object,
                      static_cast<std::int64_t>(index), extent);
}

extern "C" void __warpsan_enter_recursion(Lane* lane, const Site* site, unsigned bytes) {
  lane->recursion_bytes += bytes;
  const std::size_t limit = emu::device_limits().stack_bytes;
  if (lane->recursion_bytes > limit) warn_of_stack_limit(*lane, *site, limit);
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

// The destination is recorded as the copy's until a wait turns that into an ordinary write.
AsyncCopyValidity on_async_copy(Lane& lane, const AsyncCopy& copy) {
  const Checked from = read_slowly(lane, *copy.reading, no_memory, copy.source, copy.bytes);
  const void* to = write_slowly(lane, *copy.writing, no_memory, copy.destination, copy.bytes, 0, 0);
  const AsyncCopyValidity valid{.source = from.address == copy.source, .destination = to == copy.destination};
  if (valid.destination && from.origin != 0)
    emu::__warpsan_move_origins(&lane, copy.writing, copy.destination, nullptr, copy.source, nullptr, copy.bytes,
                                from.origin);
  return valid;
}

std::string_view on_string_read(Lane& lane, const Site& site, const char* text) {
  const Object& object = object_at(lane, text);
  if (object.space == Space::local) return text;
  const auto start = reinterpret_cast<std::uintptr_t>(text);
  const bool inside = object.space != Space::none && !object.freed && object.contains(start, 1);
  const std::size_t length = inside ? strnlen(text, object.begin + object.size - start) : 0;
  emu::__warpsan_read(&lane, &site, &no_memory, const_cast<char*>(text), length + 1);
  return inside ? std::string_view(text, length) : "(invalid)";
}

}  // namespace warpsan::emu::hooks
