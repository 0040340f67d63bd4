// Pointers that host code has taken out of their object on purpose, such as `chunk - first_index`.
//
// A kernel is given only such a pointer's value, and takes it to belong to whichever object it lies in. So the host
// announces each one with the object that it came from, and an access that seems to leave its object is looked up here
// before it is reported.
#pragma once

#include "emu/abi/object.h"
#include "emu/core/device/operation.h"

namespace warpsan::detect {

bool has_shifted_pointers();

// The object that host code derived this very pointer from, or null if it has not been shifted.
const emu::Object* origin_of_shifted(const void* pointer);

// A launch's access to `address` is not within `apparent`, where its pointer lies. Returns the object to judge it by.
const emu::Object* intended_object(const emu::Launch& launch, const emu::Object* apparent, std::uintptr_t address);

}  // namespace warpsan::detect
