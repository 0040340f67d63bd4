// Races as findings. rule.cpp decides that there is one; this says what it is, why, and what would cure it.
#pragma once

#include "detectors/happens_before/current_access.h"

namespace warpsan::detect {

// `address` is that of a location which both accesses touch.
// Returns whether the location should now keep its accesses by site; see overwritten.h.
bool report_race(const CurrentAccess& access, Epoch previous, AccessClass previous_type, std::uintptr_t address);

// A copy whose source and destination overlap, from `address` on.
void report_overlapping_copy(const Activity& copy, const emu::Object& object, std::uintptr_t address);

// Two unordered relaxed accesses, one of them volatile: a warning, unless the location proves to be a flag.
void report_volatile_conflict(const CurrentAccess& access, Epoch previous, AccessClass previous_type,
                              std::uintptr_t address);
void note_flag(const CurrentAccess& access, std::uintptr_t address);

// It is kept only if one of its two lines is in no other race.
void report_race_with_overwritten(const CurrentAccess& access, Epoch previous, AccessClass previous_type,
                                  std::uintptr_t address);

}  // namespace warpsan::detect
