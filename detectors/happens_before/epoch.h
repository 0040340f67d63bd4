// A past access in one word: when, by which thread, and from which instruction.
//
//     63   62      30 29      20 19     3 2    0
//   [ flag |   tick   |  thread  |  site  | flags ]
//
// Ticks come from one counter for the whole process, and each belongs to one block, copy or stretch of a host thread
// (see timeline.h). So comparing two stamps as numbers compares their ticks, and the tick says whose thread is meant.
#pragma once

#include <cstdint>

#include "emu/core/memory/modules.h"

namespace warpsan::detect {

using Stamp = std::uint64_t;
using Tick = std::uint64_t;

constexpr unsigned kSiteShift = 3;
constexpr unsigned kThreadShift = 20;
constexpr unsigned kTickShift = 30;
static_assert(emu::Site::kIdLimit == 1U << (kThreadShift - kSiteShift));

constexpr Stamp kFlagBits = (Stamp{1} << kSiteShift) - 1;
constexpr Stamp kSiteBits = (Stamp{1} << kThreadShift) - 1 - kFlagBits;
constexpr Stamp kThreadBits = (Stamp{1} << kTickShift) - (Stamp{1} << kThreadShift);
constexpr Stamp kWarpBits = kThreadBits & kThreadBits << 5;
constexpr Stamp kTickBits = ~Stamp{0} << kTickShift;

// Tick 0 means "never", and tick 1 "before the program began". The last is kept for shadow memory's own markers.
constexpr Tick kFirstTick = 2;
constexpr Tick kTickLimit = kTickBits >> (kTickShift + 1);

constexpr Stamp stamp_at(Tick tick) { return tick << kTickShift; }
constexpr Stamp site_bits(std::uint32_t site_id) { return Stamp{site_id} << kSiteShift; }
constexpr Tick tick_of(Stamp stamp) { return stamp >> kTickShift; }
constexpr unsigned thread_of(Stamp stamp) { return (stamp & kThreadBits) >> kThreadShift; }
constexpr std::uint32_t site_id_of(Stamp stamp) { return (stamp & kSiteBits) >> kSiteShift; }
constexpr bool same_thread_and_tick(Stamp a, Stamp b) { return (a ^ b) >> kThreadShift == 0; }

constexpr Stamp kInitialWrite = stamp_at(1);

}  // namespace warpsan::detect
