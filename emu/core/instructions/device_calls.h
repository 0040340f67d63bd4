// Finding the object behind a lane's pointer.
#pragma once

#include "emu/abi/entry_points.h"
#include "emu/abi/object.h"

namespace warpsan::emu {

// What a pointer resolves to when it is on the lane's own stack, and when it is in nothing at all.
extern Object local_memory;
extern Object no_memory;
// Stands for all that is reached through __warpsan_unchecked().
extern Object unchecked_memory;

// The object that `address` is in or near, as this lane sees memory: in any state space, and live or freed.
inline Object& object_at(Lane& lane, const void* address) { return *__warpsan_resolve_outside_arena(&lane, address); }

}  // namespace warpsan::emu
