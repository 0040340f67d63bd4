// The variable of the Thrust vector that owns some storage. No debug information is needed: the name is read from the
// source, at the place where the vector was constructed or else where it grew.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "emu/abi/object.h"
#include "emu/abi/records.h"

namespace warpsan::detect {

// The storage at `begin` now belongs to a vector that was constructed at `site`. That outlasts the vector if the
// storage is a whole allocation of CUDA's, for reports of its use after it has been freed.
void note_vector(const void* begin, std::size_t capacity, const emu::Site* site);
void forget_host_vector(const void* begin);

// These are empty if there is no vector, or its name is not known.
std::string name_of_vector(const emu::Object& object);
std::string name_of_vector_at(std::uintptr_t begin);

}  // namespace warpsan::detect
