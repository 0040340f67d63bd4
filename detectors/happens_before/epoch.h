// An epoch, as in FastTrack, says when and by whom an access was made. Here it also says from which instruction, so
// that a report can always show both sides of a race, and it fits in one word:
//
//     63    62      30 29      20 19     3 2     0
//   [ spare |   tick   |  thread  |  site  | spare ]
//
// FastTrack gives each thread a clock of its own. A launch may have billions of threads, so here all *ticks* come from
// one counter for the whole process, and each tick is given to one block, one copy, or one stretch of a host thread.
// The tick thus says whose thread is meant (timeline.h looks it up), and the thread field needs only a rank within a
// block. Comparing two epochs compares their ticks first. The spare bits are for the shadow cell that holds it.
#pragma once

#include <compare>
#include <cstdint>

#include "emu/abi/lane.h"
#include "emu/abi/records.h"

namespace warpsan::detect {

using Tick = std::uint64_t;

// Tick 0 means "never", and tick 1 "before the program began".
constexpr Tick kFirstTick = 2;
constexpr Tick kTickLimit = (Tick{1} << 33) - 1;

// Its alignment lets two accesses fit in the shadow of a line.
class [[gnu::packed, gnu::aligned(4)]] Epoch {
 public:
  // The difference between two epochs.
  enum class Step : std::uint64_t {};

  static constexpr unsigned kSiteShift = 3, kThreadShift = 20, kTickShift = 30;
  static constexpr std::uint64_t kSpareBits = std::uint64_t{1} << 63 | ((1U << kSiteShift) - 1);

  // Never. It is earlier than any other.
  constexpr Epoch() = default;
  constexpr Epoch(Tick tick, unsigned thread, std::uint32_t site_id)
      : bits_((tick << kTickShift) + (std::uint64_t{thread} << kThreadShift) + (std::uint64_t{site_id} << kSiteShift)) {
  }

  // For what packs epochs: shadow cells, and the engine's records.
  static constexpr Epoch from_bits(std::uint64_t bits) { return Epoch() + Step{bits}; }
  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }

  [[nodiscard]] constexpr Tick tick() const { return bits_ >> kTickShift; }
  [[nodiscard]] constexpr unsigned thread() const { return (bits_ >> kThreadShift) % kThreads; }
  [[nodiscard]] constexpr unsigned warp() const { return thread() / emu::kWarpSize; }
  [[nodiscard]] constexpr std::uint32_t site_id() const { return (bits_ >> kSiteShift) % emu::Site::kIdLimit; }

  // For an epoch that has no site yet.
  [[nodiscard]] constexpr Epoch at_site(std::uint32_t site_id) const {
    return from_bits(bits_ + Epoch(0, 0, site_id).bits_);
  }
  // Past a block's last thread comes the first of the next tick. A Thrust call numbers its positions so.
  [[nodiscard]] constexpr Epoch plus_threads(std::uint64_t count) const {
    return from_bits(bits_ + (count << kThreadShift));
  }
  [[nodiscard]] constexpr std::uint64_t threads_since(Epoch first) const {
    return (bits_ - first.bits_) >> kThreadShift;
  }
  [[nodiscard]] constexpr Epoch without_thread() const { return from_bits(bits_ & ~Epoch(0, kThreads - 1, 0).bits_); }
  [[nodiscard]] constexpr Epoch with_tick(Tick tick) const { return {tick, thread(), site_id()}; }

  constexpr explicit operator bool() const { return bits_ != 0; }
  friend constexpr auto operator<=>(Epoch, Epoch) = default;
  friend constexpr Step operator-(Epoch later, Epoch earlier) { return Step{later.bits_ - earlier.bits_}; }
  friend constexpr Step operator*(std::int64_t times, Step step) {
    return Step{times * static_cast<std::uint64_t>(step)};
  }
  friend constexpr Epoch operator+(Epoch epoch, Step step) {
    epoch.bits_ += static_cast<std::uint64_t>(step);
    return epoch;
  }

 private:
  static constexpr unsigned kThreads = 1U << (kTickShift - kThreadShift);
  static_assert(emu::Site::kIdLimit == 1U << (kThreadShift - kSiteShift));

  std::uint64_t bits_ = 0;
};

// The first epoch of a tick.
constexpr Epoch epoch_at(Tick tick) { return {tick, 0, 0}; }
constexpr bool same_thread_and_tick(Epoch a, Epoch b) { return (a.bits() ^ b.bits()) >> Epoch::kThreadShift == 0; }

// The write that gave a variable its initial value. It happens before everything.
constexpr Epoch kInitialWrite = epoch_at(1);
// Later than any access.
constexpr Epoch kEndOfTime = epoch_at(kTickLimit);
static_assert((kEndOfTime.bits() & Epoch::kSpareBits) == 0);

// The epochs of consecutive ticks.
class EpochRange {
 public:
  constexpr EpochRange() = default;
  constexpr EpochRange(Tick first, Tick end) : begin_(epoch_at(first)), length_(epoch_at(end) - begin_) {}

  [[nodiscard]] constexpr bool contains(Epoch epoch) const { return epoch - begin_ < length_; }
  [[nodiscard]] constexpr Epoch begin() const { return begin_; }
  [[nodiscard]] constexpr Tick tick_count() const { return (Epoch() + length_).tick(); }

 private:
  Epoch begin_;
  Epoch::Step length_{};
};

// Two threads of a block are *independent* if only a block barrier can order them. That depends on what their kernel
// can do. The value is a mask of the bits in which their ranks must differ.
enum class Independence : std::uint32_t {
  of_threads = ~0U,
  of_warps = ~(emu::kWarpSize - 1),  // the kernel has warp barriers
  none = 0,                          // it can release, or it is a Thrust call's
};

constexpr bool are_independent(unsigned thread, unsigned other, Independence independence) {
  return ((thread ^ other) & static_cast<std::uint32_t>(independence)) != 0;
}

}  // namespace warpsan::detect
