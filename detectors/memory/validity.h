// The detector of invalid accesses: out-of-bounds, use-after-free, invalid-pointer and misaligned. frees.cpp has
// invalid-free.
//
// THE RULE. An access must lie wholly inside the live object that its pointer was derived from, as C++ requires of
// pointer arithmetic. The side that makes it must be able to reach that object, device code must not write constant
// memory, and the address must be aligned as the type requires (CUDA C++ Programming Guide, "Device Memory Accesses").
//
// THE METHOD. AddressSanitizer judges an access by where it lands, and so misses one that jumps over a red zone into
// another object. Here the compiler tracks each pointer's provenance, as in Low-Fat Pointers (Duck and Yap, "Heap
// Bounds Protection with Low Fat Pointers", CC 2016): an address gives its object with no search
// (emu/core/memory/arena.h), and accesses are checked against the object of the base pointer. Freed objects stay in
// quarantine. The inlined checks compare an offset with Object::fast_size, and everything that fails that comes here.
//
// An invalid access is reported and not made, and the kernel goes on.
//
// WHAT IT MISSES
//   - An overrun from one member of a struct into the next. One from a row of an array into the next is a warning.
//   - An overrun between blocks of a memory pool that has no annotations (poison.h).
//   - A pointer that strays far from its object and is then stored or passed through an integer. It is judged by where
//     it lands, unless host code shifted it (shifted_pointers.h).
//   - A use after free once the address has left quarantine, and a use of a local after its scope has ended.
//   - The bounds of ordinary host memory, except in copies (host_bounds.cpp).
#pragma once

#include "detectors/memory/report.h"

namespace warpsan::detect {

// Returns the object that a lane's access is in. If that has no shadow, the access needs no further check. Returns
// null, after a report, if the access must not happen.
const emu::Object* validate(emu::Lane& lane, const emu::Site& site, const emu::Object& derived_from,
                            const void* address, std::size_t size);

// For an access whose object is known. False, after a report, if it must not happen.
bool validate(const UncheckedAccess& access, const emu::Object& object);

// Where an invalid access goes instead: reads see zeros, and writes are lost.
void* harmless_address(bool write);

// False, after a report, if a Thrust range's access passes its vector's size.
bool is_within_vector(const UncheckedAccess& access, const emu::Object& object);

}  // namespace warpsan::detect
