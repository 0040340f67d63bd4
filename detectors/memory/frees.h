// The detector of invalid frees. A free must be given the start of a live allocation, and must belong to the same
// family of calls as the allocator. The engine finds those that do not, and this explains them.
#pragma once

#include "emu/abi/object.h"

namespace warpsan::detect {

// The call that frees an object of this family. Null if the program cannot free it.
const char* deallocator_for(emu::Family family);

}  // namespace warpsan::detect
