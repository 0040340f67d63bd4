// The detector of invalid frees. A free must be given the start of a live allocation, and must belong to the same
// family of calls as the allocator. The engine finds those that do not, and this explains them.
//
// It also finds the uses of memory that a free which does not wait may overtake.
#pragma once

#include <optional>

#include "detectors/findings/words.h"
#include "detectors/memory/report.h"
#include "emu/abi/object.h"

namespace warpsan::detect {

// The call that frees an object of this family. Null if the program cannot free it.
const char* deallocator_for(emu::Family family);

// For a free that the host makes at once. Each earlier access that does not happen before it is a use-after-free, since
// on a GPU it may still be to come.
void check_uses_before(const CurrentAccess& free);

// Of a use-after-free, if its cause is that a graph has kept the address of memory that was freed later.
std::optional<Explanation> explain_stale_graph_address(const UncheckedAccess& access, const emu::Object& object);

}  // namespace warpsan::detect
