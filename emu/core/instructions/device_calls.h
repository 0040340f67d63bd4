// What many instructions need: finding the object behind a lane's pointer, and ending a lane that has failed.
#pragma once

#include <string_view>

#include "emu/abi/entry_points.h"
#include "emu/abi/object.h"
#include "emu/core/device/device.h"
#include "emu/core/memory/arena.h"

namespace warpsan::emu {

// What a pointer resolves to when it is on the lane's own stack, and when it is in nothing at all.
extern Object local_memory;
extern Object no_memory;
// Stands for all that is reached through __warpsan_unchecked().
extern Object unchecked_memory;
// Stands for the objects of a warp's lanes, when they have different ones; see warp_common_object.
extern Object several_objects;

// The object that a pointer belongs to. Programs do form pointers far outside their object, such as the address of a
// slab minus the slab's offset in a larger array. Such a pointer belongs to no object, and each access through it is
// judged by where it lands.
[[gnu::always_inline]] inline Object* object_derived_from(Lane& lane, const void* address) {
  constexpr std::uintptr_t kNear = 256;
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (!arena::contains(value)) [[unlikely]] {
    return __warpsan_resolve_outside_arena(&lane, address);
  }
  Object* object = arena::object_at(value);
  return value - object->begin + kNear <= object->size + 2 * kNear ? object : &no_memory;
}

// The object that `address` is in or near, as this lane sees memory: in any state space, and live or freed.
inline Object& object_at(Lane& lane, const void* address) { return *__warpsan_resolve_outside_arena(&lane, address); }

// Ends the running lane, and mostly its launch too.
[[noreturn]] void fail(Lane& lane, const Site& site, DeviceFailure failure, std::string_view detail);

}  // namespace warpsan::emu
