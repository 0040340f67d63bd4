// What generated code calls for each access to memory. inlined.cpp has the entry points that are inlined into kernels.
//
// A check comes before its access and returns the address to use: the same one, or a harmless one if the access must
// not happen. `object` is what the pointer was derived from, and `origin` says whether a value is undefined.
#pragma once

#include "detectors/shadow/cell.h"
#include "emu/abi/lane.h"

namespace warpsan::detect {

struct Checked {
  void* address;
  emu::Origin origin;
};

extern "C" {

Checked __warpsan_read(emu::Lane* lane, const emu::Site* site, emu::Object* object, void* address, std::size_t size);
// The same for a plain read of 1 or 2 bytes, and of 4.
Checked __warpsan_read_part(emu::Lane* lane, const emu::Site* site, emu::Object* object, void* address,
                            std::size_t size);
Checked __warpsan_read_word(emu::Lane* lane, const emu::Site* site, emu::Object* object, void* address);
// The plain reads at `first` and `count` - 1 steps from it. Returns `count`, or 0 if some need a check of their own.
unsigned __warpsan_read_strided(emu::Lane* lane, const emu::Site* site, emu::Object* object, const void* first,
                                std::ptrdiff_t step, unsigned count);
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
void __warpsan_rt_overrun(emu::Lane* lane, const emu::Site* site, long long offset, long long bound);

// Undefined values in memory of any kind. `source` is the origin that the check of a whole copy returned.
void __warpsan_report_use(emu::Lane* lane, const emu::Site* site, emu::Origin origin);
emu::Origin __warpsan_load_origin(emu::Lane* lane, void* address, std::size_t size, emu::Origin source);
void __warpsan_store_origin(emu::Lane* lane, void* address, std::size_t size, emu::Origin origin);
void __warpsan_move_origins(emu::Lane* lane, void* destination, void* from, std::size_t size, emu::Origin source);
// The same for memory that is known to be local.
emu::Origin __warpsan_load_local_origin(emu::Lane* lane, void* address, std::size_t size);
void __warpsan_store_local_origin(emu::Lane* lane, void* address, std::size_t size, emu::Origin origin);
}

[[gnu::always_inline]] inline Stamp stamp_of(const FastState& watch, const emu::Lane& lane, const emu::Site& site) {
  return watch.now + lane.watch_bits + site_bits(site.id);
}

[[gnu::always_inline]] inline ReadRun run_of(const FastState& watch, const emu::Site& site, const emu::Object& object,
                                             const void* first, std::ptrdiff_t step, unsigned count) {
  return {watch.now + site_bits(site.id), &object, reinterpret_cast<std::uintptr_t>(first), step, count};
}

// Whether an access is to whole words among the first `limit` bytes, a multiple of 4.
[[gnu::always_inline]] inline bool is_in_words(std::size_t offset, std::size_t limit, std::size_t size) {
  return offset < limit && (size <= 4 || size <= limit - offset) && offset % 4 == 0;
}

[[gnu::always_inline]] inline Cell* cell_at(void* cells, std::size_t offset) {
  return reinterpret_cast<Cell*>(reinterpret_cast<std::uintptr_t>(cells) + offset * (sizeof(Cell) / 4));
}

// Whether an access is aligned, and to whole words of an object that needs no special care.
[[gnu::always_inline]] inline bool has_cells(const emu::Object& object, const void* address, std::size_t size,
                                             std::size_t alignment, bool write = false) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  return is_in_words(value - object.begin, write ? object.fast_write_size : object.fast_size, size) &&
         (alignment <= 4 || (value & (alignment - 1)) == 0);
}

// Null unless has_cells().
[[gnu::always_inline]] inline Cell* cells_of(const emu::Object& object, const void* address, std::size_t size,
                                             std::size_t alignment) {
  return has_cells(object, address, size, alignment)
             ? cell_at(object.cells, reinterpret_cast<std::uintptr_t>(address) - object.begin)
             : nullptr;
}

// The second witness of one of the object's words.
[[gnu::always_inline]] inline Stamp& second_of(const emu::Object& object, const Cell& cell) {
  return static_cast<Stamp*>(object.second_cells)[&cell - static_cast<Cell*>(object.cells)];
}

}  // namespace warpsan::detect
