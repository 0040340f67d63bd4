// Invalid accesses as findings.
#pragma once

#include "detectors/happens_before/current_access.h"
#include "detectors/memory/poison.h"

namespace warpsan::detect {

// An access that has not been found valid yet.
struct UncheckedAccess {
  const Activity& activity;
  const emu::Lane* lane;  // null for a copy or host code
  const emu::Site& site;
  std::uintptr_t address;
  std::size_t size;
};

void report_out_of_bounds(const UncheckedAccess& access, const emu::Object& object);
// A Thrust range is inside the allocation, but past the `elements_end` of the vector that starts at `vector`.
void report_past_vector_size(const UncheckedAccess& access, const emu::Object& object, std::uintptr_t vector,
                             std::uintptr_t elements_end);
void report_outside_pool_block(const UncheckedAccess& access, const emu::Object& object);
// `range` is the part of the reservation that forbids the access.
void report_unusable_mapping(const UncheckedAccess& access, const emu::Object& reservation, const PoisonedRange& range);
// A subscript has left its row of `extent` elements, but not its array.
void warn_of_row_overrun(const UncheckedAccess& access, const emu::Object& object, std::int64_t index,
                         std::size_t extent);
// At this call, the locals of the lane's recursive calls have passed cudaLimitStackSize.
void warn_of_stack_limit(const emu::Lane& lane, const emu::Site& call, std::size_t limit);
void report_outside_local_memory(const UncheckedAccess& access);
void report_use_after_free(const UncheckedAccess& access, const emu::Object& object);
void report_misaligned(const UncheckedAccess& access, const emu::Object& object);
// The address is in no object, or in one that this side may not touch in this way.
void report_invalid_pointer(const UncheckedAccess& access, const emu::Object* object);

}  // namespace warpsan::detect
