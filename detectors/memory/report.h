// Accesses and frees that miss their object, and uses of what nothing wrote.
#pragma once

#include "detectors/happens_before/current_access.h"

namespace warpsan::detect {

// An access that has not been admitted yet.
struct Attempt {
  const Activity& activity;
  const emu::Lane* lane;  // null for a copy or host code
  const emu::Site& site;
  std::uintptr_t address;
  std::size_t size;
};

void report_out_of_bounds(const Attempt& attempt, const emu::Object& object);
// A Thrust range is inside the allocation, but past the `elements_end` of the vector that starts at `vector`.
void report_past_vector_size(const Attempt& attempt, const emu::Object& object, std::uintptr_t vector,
                             std::uintptr_t elements_end);
// A range of `call` reaches `offset`, which is outside a vector whose elements end, or start, at offset `bound`.
void report_outside_vector(const Call& call, unsigned role, long long offset, long long bound);
void report_outside_pool_block(const Attempt& attempt, const emu::Object& object);
void report_outside_local_memory(const Attempt& attempt);
void report_use_after_free(const Attempt& attempt, const emu::Object& object);
void report_misaligned(const Attempt& attempt, const emu::Object& object);
// The address is in no object, or in one that this side may not touch in this way.
void report_invalid_pointer(const Attempt& attempt, const emu::Object* object);

// `origin` says which load or shuffle made the value.
void report_undefined_use(const emu::Lane& lane, const emu::Site& use, emu::Origin origin);

void report_leaks();

}  // namespace warpsan::detect
