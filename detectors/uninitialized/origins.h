// The detector of uninitialised reads.
//
// THE RULE. Device code must not use a value that nothing wrote: CUDA promises nothing about the contents of new
// global, shared or local memory. Copying such bytes is no fault, since structs have padding and buffers have unused
// tails. A value is *used* when it, or anything computed from it, reaches a branch, an address, an atomic, or a scalar
// store to global or shared memory. Storing a computed value is a use whatever its type, and storing an unset local
// unchanged is a copy. A value shuffled from a lane that takes no part is undefined too, and is followed in the same
// way.
//
// THE METHOD is MemorySanitizer's (Stepanov and Serebryany, "MemorySanitizer: fast detector of uninitialized memory use
// in C++", CGO 2015), with its shadow and its origin merged into one word. The compiler gives each value that may be
// undefined an emu::Origin, which names the load or shuffle that made it, and tests it at each use.
//
// Global and shared memory know only which bytes are unwritten (shadow/definedness.h), so a load from there is the
// origin of what it reads. A local keeps the origins themselves, since a value may only be passing through it.
//
// WHAT IT MISSES
//   - A library's own unset locals, and what CUB does with the program's, short of storing a result to global memory.
//   - Parts of a byte: a store to one bit-field defines the whole of its bytes.
//   - Zeros in managed or pinned memory that code which warpsan did not compile may have written.
//   - Uses in host code. A copy to the host of a tail that a kernel left unwritten is a warning.
#pragma once

#include <cstdint>

#include "detectors/happens_before/epoch.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::detect {

// Where a site last produced an undefined value. An Origin has room only for the site.
struct UndefinedSource {
  enum class Kind : std::uint8_t { none, memory, shuffle, local };

  Kind kind = Kind::none;
  Epoch epoch;
  const emu::Object* object = nullptr;  // these three are for memory
  std::uintptr_t address = 0;
  Epoch copy;  // the write that brought unwritten bytes there, if one did
  unsigned absent_lane = 0;
  const emu::LocalDeclaration* local = nullptr;
};

// Forgets all that is known of the last block that this Block object ran.
void reset_origins(emu::Block& block);

// Remembers, for a report, that a read of `size` bytes has found some unwritten. Returns the value's origin.
emu::Origin note_undefined(const emu::Lane& lane, const emu::Site& site, const emu::Object* object,
                           std::uintptr_t address, std::size_t size = 1);
// The lane's own source at that site if it has one, and otherwise another lane's, which a shuffle may have brought.
// Null if there is none, which means that a stray write has damaged a local's shadow.
const UndefinedSource* undefined_source(const emu::Lane& lane, std::uint32_t site_id);

// A read and a write through a pointer that has turned out to be a local's.
emu::Origin read_local(emu::Lane& lane, const emu::Site& site, void* address, std::size_t size);
void write_local(emu::Lane& lane, void* address, std::size_t size, emu::Origin origin);

// Whether a scalar store of a value with this origin only copies it. It does if the value is an unset local, even one
// that threads have been exchanging through shared memory, as they do with all the items of a partial tile.
inline bool is_unset_local_unchanged(emu::Origin origin, Space stored_to) {
  const bool is_local =
      (origin & emu::kFromOutside) == 0 || ((origin & emu::kStaged) != 0 && stored_to == Space::shared);
  return origin != 0 && (origin & emu::kComputed) == 0 && is_local;
}

// `origin` says which read or shuffle made the value. `stored_to` is the space of a use that is a store.
void report_undefined_use(const emu::Lane& lane, const emu::Site& use, emu::Origin origin,
                          Space stored_to = Space::none);

// Whether the site is in CUB, or in a function that CUB calls, counting only the calls made since `outermost`. Its
// collectives take every thread's items, set or not, and leave it to the caller to ignore the results of the unset.
bool is_inside_cub(const emu::Site& site, const emu::Frame* outermost = nullptr);

}  // namespace warpsan::detect
