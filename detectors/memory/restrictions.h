// Memory that is there, but not for every operation.
//
// THE RULE. A kernel may use another device's memory only with access to it (emu/core/memory/permissions.h), and
// nothing but the host may write memory that was registered as read-only: these are invalid-pointer. A stream-ordered
// allocation may be used only by work that follows it, or the use races with it.
//
// THE METHOD. The inlined checks know nothing of this. Only one operation runs at a time, so before it does, the
// objects that it may not use freely are made to fail those checks, and their accesses come here. A program with one
// device and no stream that lags behind an allocation has no such object.
//
// WHAT IT MISSES
//   - Memory from malloc in device code, used on another device.
#pragma once

#include "detectors/memory/report.h"

namespace warpsan::detect {

// As an object's life begins, and as it ends.
void watch_object(emu::Object& object);
void unwatch_object(emu::Object& object);

// An allocation counts as a write of all its bytes. This leaves that write out of shadow memory until an operation that
// does not follow it comes by, since the program may never touch most of the object.
void defer_allocation_write(emu::Object& object, const Activity& allocation, const emu::Site& site);

// Before an operation accesses anything, and whenever a launch resumes.
void restrict_objects_for(const emu::Operation& operation);

// For an access that lies inside the live object. False, after a report, if it must not happen.
bool is_permitted(const UncheckedAccess& access, const emu::Object& object);

}  // namespace warpsan::detect
