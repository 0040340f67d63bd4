// Whether an access may happen at all: bounds, lifetime, side and alignment.
#pragma once

#include "detectors/memory/report.h"

namespace warpsan::detect {

// The object that a lane's access is in, which has no shadow if it needs no further check. Null, after a report, if
// the access must not happen.
const emu::Object* admit(emu::Lane& lane, const emu::Site& site, const emu::Object& derived_from, const void* address,
                         std::size_t size);

// For an access whose object is known. False, after a report, if it must not happen.
bool admit(const Attempt& attempt, const emu::Object& object);

// Where a rejected access goes instead: reads see zeros, and writes are lost.
void* harmless_address(bool write);

// Memory inside an allocation that its owner has put off limits: a vector's spare capacity, or the free part of a pool.
enum class Vacancy : std::uint8_t { spare_capacity, pool };
// Of the `capacity` bytes at `start`, only the first `used` may be touched from now on.
void set_vacancy(Vacancy kind, const void* start, std::size_t used, std::size_t capacity);
void forget_vacancies(const emu::Object& object);
// False, after a report, if a Thrust range's access passes its vector's size.
bool is_within_vector(const Attempt& attempt, const emu::Object& object);

}  // namespace warpsan::detect
