// Where undefined bytes are kept. Global and shared memory know only that a byte is unwritten, and a load from there
// is the origin of what it reads. Local memory keeps the origin itself, since a value may only be passing through.
#include "detectors/access/entry_points.h"
#include "detectors/memory/report.h"
#include "detectors/race/record.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {

using emu::kAllBytes;
using emu::Lane;
using emu::Origin;

namespace {

// An origin has a bit for each of a value's first 8 bytes. In a longer value, the last bit stands for the rest.
Origin bit_for_byte(std::size_t index) { return 1U << std::min<std::size_t>(index, 7); }

const emu::Object& object_at(Lane& lane, const void* address) {
  return *emu::__warpsan_resolve_outside_arena(&lane, address);
}

// Calls visit(offset, bytes, origin) for each undefined part of the range.
template <class Visit>
void for_each_undefined(Lane& lane, const emu::Object& object, void* address, std::size_t size, Origin source,
                        Visit visit) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  if (object.space == Space::local) {
    const LocalOrigins& origins = watch_of(lane).of(lane).local_origins;
    // A copy, because the visitor may add entries.
    const LocalOrigins found(origins.lower_bound(start), origins.lower_bound(start + size));
    for (const auto& [byte, origin] : found) visit(byte - start, 1, origin);
  } else if (!object.freed && object.contains(start, size)) {
    for (const Run& run : unwritten_runs(object, start, size)) visit(run.offset, run.bytes, source);
  }
}

void make_undefined(Lane& lane, const emu::Object& object, std::uintptr_t address, std::size_t size, Origin origin) {
  if (object.space != Space::local) {
    if (!object.freed && object.contains(address, size)) mark_unwritten(object, address, size);
    return;
  }
  LocalOrigins& origins = watch_of(lane).of(lane).local_origins;
  for (std::size_t i = 0; i < size; ++i) origins[address + i] = origin;
  lane.watch_count = 1;
}

Origin load_origin(Lane& lane, const emu::Object& object, void* address, std::size_t size, Origin source) {
  Origin site = 0, bytes = 0;
  for_each_undefined(lane, object, address, size, source, [&](std::size_t offset, std::size_t length, Origin origin) {
    site = std::max(site, origin);
    for (std::size_t i = 0; i < std::min<std::size_t>(length, 8); ++i) bytes |= bit_for_byte(offset + i);
  });
  return bytes == 0 ? 0 : (site & ~kAllBytes) | bytes;
}

void store_origin(Lane& lane, const emu::Object& object, void* address, std::size_t size, Origin origin) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const Origin all = size >= 8 ? kAllBytes : (1U << size) - 1;
  if ((origin & all) == all) return make_undefined(lane, object, start, size, origin);
  for (std::size_t i = 0; i < std::min<std::size_t>(size, 8); ++i) {
    if ((origin & bit_for_byte(i)) != 0) make_undefined(lane, object, start + i, 1, origin);
  }
}

}  // namespace

void __warpsan_report_use(Lane* lane, const emu::Site* site, Origin origin) {
  report_undefined_use(*lane, *site, origin);
}

Origin __warpsan_load_origin(Lane* lane, void* address, std::size_t size, Origin source) {
  return load_origin(*lane, object_at(*lane, address), address, size, source);
}

void __warpsan_store_origin(Lane* lane, void* address, std::size_t size, Origin origin) {
  store_origin(*lane, object_at(*lane, address), address, size, origin);
}

void __warpsan_move_origins(Lane* lane, void* destination, void* from, std::size_t size, Origin source) {
  const emu::Object& target = object_at(*lane, destination);
  for_each_undefined(
      *lane, object_at(*lane, from), from, size, source, [&](std::size_t offset, std::size_t length, Origin origin) {
        make_undefined(*lane, target, reinterpret_cast<std::uintptr_t>(destination) + offset, length, origin);
      });
}

Origin __warpsan_load_local_origin(Lane* lane, void* address, std::size_t size) {
  return load_origin(*lane, emu::local_memory, address, size, 0);
}

void __warpsan_store_local_origin(Lane* lane, void* address, std::size_t size, Origin origin) {
  LocalOrigins& origins = watch_of(*lane).of(*lane).local_origins;
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  origins.erase(origins.lower_bound(start), origins.lower_bound(start + size));
  lane->watch_count = origins.empty() ? 0 : 1;
  if (origin != 0) store_origin(*lane, emu::local_memory, address, size, origin);
}

}  // namespace warpsan::detect
