// Poisoned ranges, as in AddressSanitizer: memory inside a live allocation that its owner has put off limits.
//
// Object::fast_size stops short of an object's first poisoned range, so accesses below it never look here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "emu/abi/object.h"

namespace warpsan::detect {

enum class Poison : std::uint8_t {
  spare_capacity,  // of a Thrust vector, beyond its size(). It is off limits only to the ranges of Thrust calls
  pool,            // the part of a pool that is not handed out
  // The parts of a reservation of virtual memory; see mappings.h.
  never_mapped,
  unmapped,
  no_access,
  read_only,
};

struct PoisonedRange {
  std::uintptr_t begin;
  std::uintptr_t owner;  // where the vector or block starts
  Poison kind;
};

// Of the `capacity` bytes at `start`, unpoisons the first `used` and poisons the rest. Memory that is not wholly inside
// one checked object is left alone.
void poison_tail(Poison kind, const void* start, std::size_t used, std::size_t capacity);
// While this is on, every access to the object is validated, as if its first byte were poisoned.
void validate_every_access(emu::Object& object, bool on);
// For an object that is being freed.
void forget_poison(const emu::Object& object);

// The first range of this kind that overlaps the `size` bytes at `address`, which lie in `object`.
std::optional<PoisonedRange> poison_in(const emu::Object& object, std::uintptr_t address, std::size_t size,
                                       Poison kind);

}  // namespace warpsan::detect
