// The detector of uninitialised reads.
//
// THE RULE. Device code must not use a value that nothing wrote: CUDA promises nothing about the contents of new global
// or shared memory. Copying such bytes is no fault, since structs have padding and buffers have unused tails. A value
// is *used* when it, or anything computed from it, reaches a branch, an address, an atomic, or a scalar store to global
// or shared memory. A value shuffled from a lane that takes no part is undefined too, and is followed in the same way.
//
// THE METHOD is MemorySanitizer's (Stepanov and Serebryany, "MemorySanitizer: fast detector of uninitialized memory use
// in C++", CGO 2015), with its shadow and its origin merged into one word. The compiler gives each value that may be
// undefined an emu::Origin, which names the load or shuffle that made it, and tests it at each use.
//
// Global and shared memory know only which bytes are unwritten (shadow/definedness.h), so a load from there is the
// origin of what it reads. Local memory keeps the origin itself, since a value may only be passing through it.
//
// WHAT IT MISSES
//   - Locals that were never set. Only undefined values that are stored into them are followed.
//   - Parts of a byte: a store to one bit-field defines the whole of its bytes.
//   - Managed or pinned memory whose address has reached code that warpsan did not compile, which may have written it.
//   - Uses in host code, such as of an unwritten tail that was copied back.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "detectors/happens_before/epoch.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::detect {

// The bytes of a lane's local memory that hold undefined values. Lane::has_undefined_locals is 0 if there are none.
using LocalOrigins = std::map<std::uintptr_t, emu::Origin>;

// Where a load or shuffle last produced an undefined value. An Origin has room only for its site.
struct UndefinedSource {
  const emu::Object* object = nullptr;  // null for a shuffle
  std::uintptr_t address = 0;           // or the source lane
  Epoch epoch = 0;                      // 0 if it has produced none
};

// Forgets all that is known of the last block that this Block object ran.
void reset_origins(emu::Block& block);

// Remembers, for a report, where a load or shuffle found an undefined value. Returns the value's origin.
emu::Origin note_undefined(const emu::Lane& lane, const emu::Site& site, const emu::Object* object,
                           std::uintptr_t address);
// The lane's own source at that site if it has one, and otherwise another lane's, which a shuffle may have brought.
const UndefinedSource& undefined_source(const emu::Lane& lane, std::uint32_t site_id);

// `origin` says which load or shuffle made the value.
void report_undefined_use(const emu::Lane& lane, const emu::Site& use, emu::Origin origin);

}  // namespace warpsan::detect
