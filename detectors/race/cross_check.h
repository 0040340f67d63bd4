// The checking build compares every fast path with the general rule, as the program runs.
//
// Each object then has a *mirror* (shadow/mirror.h), which knows nothing of cells, lines, logs or the filter. Every
// access goes through the general rule there, whichever way it went in shadow memory. The run stops with an internal
// error as soon as
//
//   - the mirror finds a byte racing that shadow memory has not, so a fast path accepted too much or forgot too much;
//   - shadow memory finds a byte racing that the mirror has not, so a fast path stored something wrong;
//   - or the two disagree on whether a read is defined.
//
// The second needs one worker, and memory that the host cannot touch. Otherwise an access may meet another that has
// been recorded only in part. In an ordinary build all of this compiles to nothing.
#pragma once

#include "detectors/shadow/mirror.h"

namespace warpsan::detect {

namespace cross_check {

// These need a MirrorLock. The access has just been recorded by a fast path, or by the general one.
void after_fast_path(const emu::Lane& lane, const emu::Site& site, const emu::Object& object, const void* address,
                     std::size_t bytes);
void after_general_path(const CurrentAccess& access, void (*rule)(History&, const CurrentAccess&, std::uintptr_t));
// The general rule has found a race, in shadow memory or in the mirror as the access says.
void note_race(const CurrentAccess& access, std::uintptr_t address);

}  // namespace cross_check

// Returns attempt(), which says whether a fast path has recorded the access.
template <class Attempt>
[[gnu::always_inline]] inline bool cross_checked(const emu::Lane& lane, const emu::Site& site,
                                                 const emu::Object& object, const void* address, std::size_t bytes,
                                                 Attempt attempt) {
  const MirrorLock lock;
  const bool is_recorded = attempt();
  if (kIsCheckingBuild && is_recorded) cross_check::after_fast_path(lane, site, object, address, bytes);
  return is_recorded;
}

}  // namespace warpsan::detect
