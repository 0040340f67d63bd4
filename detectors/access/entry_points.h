// What generated code calls for each access to memory. inlined.cpp has the entry points that are inlined into kernels.
//
// A check comes before its access and returns the address to use: the same one, or a harmless one if the access must
// not happen. `object` is what the pointer was derived from, and `origin` says whether a value is undefined.
#pragma once

#include "detectors/shadow/cell.h"
#include "emu/core/lane.h"

namespace warpsan::detect {

struct Checked {
  void* address;
  emu::Origin origin;
};

extern "C" {

Checked __warpsan_read(emu::Lane* lane, const emu::Site* site, emu::Object* object, void* address, std::size_t size);
// `value` holds the bits of a scalar of up to 8 bytes.
void* __warpsan_write(emu::Lane* lane, const emu::Site* site, emu::Object* object, void* address, std::size_t size,
                      std::uint64_t value, emu::Origin origin);
// An access to a local or a literal has left it, or is misaligned.
void* __warpsan_missed_bounds(emu::Lane* lane, const emu::Site* site, void* address, std::size_t size, void* base,
                              const emu::Variable* variable);

// Performs the operation, and returns the old value.
std::uint64_t __warpsan_rt_atomic(emu::Lane* lane, const emu::Site* site, emu::Object* object, void* address,
                                  std::uint64_t value, std::uint64_t expected, AtomicOp op, Order order);
void __warpsan_rt_fence(emu::Lane* lane, const emu::Site* site, Order order, Scope scope);

void __warpsan_rt_async_copy(emu::Lane* lane, const emu::Site* site, void* destination, void* source, std::size_t bytes,
                             const emu::Site* reading, const emu::Site* writing, const emu::Site* completed);
void __warpsan_rt_async_commit(emu::Lane* lane, const emu::Site* site);
void __warpsan_rt_async_wait(emu::Lane* lane, const emu::Site* site, unsigned pending);

// Checks that bytes of a Thrust range exist, without accessing them.
void __warpsan_rt_claim(emu::Lane* lane, const emu::Site* site, void* address, std::size_t bytes);

// Undefined values in memory of any kind. `source` is the origin that the check of a whole copy returned.
void __warpsan_report_use(emu::Lane* lane, const emu::Site* site, emu::Origin origin);
emu::Origin __warpsan_load_origin(emu::Lane* lane, void* address, std::size_t size, emu::Origin source);
void __warpsan_store_origin(emu::Lane* lane, void* address, std::size_t size, emu::Origin origin);
void __warpsan_move_origins(emu::Lane* lane, void* destination, void* from, std::size_t size, emu::Origin source);
// The same for memory that is known to be local.
emu::Origin __warpsan_load_local_origin(emu::Lane* lane, void* address, std::size_t size);
void __warpsan_store_local_origin(emu::Lane* lane, void* address, std::size_t size, emu::Origin origin);
}

[[gnu::always_inline]] inline const HotWatch& hot_watch(const emu::Lane& lane) {
  return *static_cast<const HotWatch*>(lane.watch);
}

[[gnu::always_inline]] inline Stamp stamp_of(const emu::Lane& lane, const emu::Site& site) {
  return hot_watch(lane).now + lane.watch_bits + site_bits(site.id);
}

// The cells of an aligned access to whole words of an object that needs no special care. Otherwise null.
[[gnu::always_inline]] inline Cell* cells_of(const emu::Lane& lane, const emu::Object& object, const void* address,
                                             std::size_t size, std::size_t alignment) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t offset = value - object.begin;
  if ((value & (hot_watch(lane).slow_address_bits | (alignment - 1))) != 0) return nullptr;
  if (offset >= object.fast_size || (size > 4 && size > object.fast_size - offset)) return nullptr;
  Cell* cells = reinterpret_cast<Cell*>(static_cast<char*>(object.cells) + offset * (sizeof(Cell) / 4));
  __builtin_assume(cells != nullptr);
  return cells;
}

}  // namespace warpsan::detect
