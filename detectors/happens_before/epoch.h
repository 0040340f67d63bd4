// An epoch, as in FastTrack, says when and by whom an access was made. Here it also says from which instruction, so
// that a report can always show both sides of a race, and it fits in one word:
//
//     63   62      30 29      20 19     3 2    0
//   [ flag |   tick   |  thread  |  site  | flags ]
//
// FastTrack gives each thread a clock of its own. A launch may have billions of threads, so here all *ticks* come from
// one counter for the whole process, and each tick is given to one block, one copy, or one stretch of a host thread.
// The tick thus says whose thread is meant (timeline.h looks it up), and the thread field needs only a rank within a
// block. Comparing two epochs as numbers compares their ticks. The flags belong to the shadow cell that holds it.
#pragma once

#include <cstdint>

#include "emu/abi/records.h"

namespace warpsan::detect {

using Epoch = std::uint64_t;
using Tick = std::uint64_t;

constexpr unsigned kSiteShift = 3;
constexpr unsigned kThreadShift = 20;
constexpr unsigned kTickShift = 30;
static_assert(emu::Site::kIdLimit == 1U << (kThreadShift - kSiteShift));

constexpr Epoch kFlagBits = (Epoch{1} << kSiteShift) - 1;
constexpr Epoch kSiteBits = (Epoch{1} << kThreadShift) - 1 - kFlagBits;
constexpr Epoch kThreadBits = (Epoch{1} << kTickShift) - (Epoch{1} << kThreadShift);
constexpr Epoch kWarpBits = kThreadBits & kThreadBits << 5;
constexpr Epoch kTickBits = ~Epoch{0} << kTickShift;

// Tick 0 means "never", and tick 1 "before the program began". The last is kept for shadow memory's own markers.
constexpr Tick kFirstTick = 2;
constexpr Tick kTickLimit = kTickBits >> (kTickShift + 1);

constexpr Epoch epoch_at(Tick tick) { return tick << kTickShift; }
constexpr Epoch site_bits(std::uint32_t site_id) { return Epoch{site_id} << kSiteShift; }
constexpr Epoch thread_bits(unsigned thread) { return Epoch{thread} << kThreadShift; }
constexpr Epoch without_thread(Epoch epoch) { return epoch & ~kThreadBits; }
constexpr Tick tick_of(Epoch epoch) { return epoch >> kTickShift; }
constexpr unsigned thread_of(Epoch epoch) { return (epoch & kThreadBits) >> kThreadShift; }
constexpr std::uint32_t site_id_of(Epoch epoch) { return (epoch & kSiteBits) >> kSiteShift; }
constexpr bool same_thread_and_tick(Epoch a, Epoch b) { return (a ^ b) >> kThreadShift == 0; }

// The write that gave a variable its initial value. It happens before everything.
constexpr Epoch kInitialWrite = epoch_at(1);
// Later than any access.
constexpr Epoch kEndOfTime = epoch_at(kTickLimit);

}  // namespace warpsan::detect
