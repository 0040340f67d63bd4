// What the filter of shared memory (shared_filter.h) knows of one granule: how it was last used, when, and by whom.
#pragma once

#include <cstdint>
#include <optional>

#include "emu/core/vectors/lane_vectors.h"

namespace warpsan::detect {

// Two reads do not conflict, nor do two relaxed atomic updates. Any other two uses do.
enum class Use : std::uint8_t { write, read, update };

// Who has made those uses.
enum class Users : std::uint8_t { one_thread, one_warp, several_warps };

class Usage {
 public:
  // It counts up at each barrier of a block or a warp, and goes on counting from one block to the next.
  using Time = std::uint32_t;
  static constexpr Time kTimeLimit = 1 << 17;

  Usage() = default;
  // `is_warps_own` says that the warp has also used the granule in a conflicting way, before its last warp barrier.
  constexpr Usage(Time time, Use use, Users users, unsigned thread, bool is_warps_own = false)
      : bits_(time << kTimeShift | static_cast<unsigned>(is_warps_own) << kOwnShift |
              static_cast<unsigned>(use) << kUseShift | static_cast<unsigned>(users) << kUsersShift | thread) {}

  [[nodiscard]] constexpr Time time() const { return bits_ >> kTimeShift; }
  [[nodiscard]] constexpr bool is_warps_own() const { return (bits_ >> kOwnShift & 1) != 0; }
  [[nodiscard]] constexpr Use use() const { return static_cast<Use>(bits_ >> kUseShift & 3); }
  [[nodiscard]] constexpr Users users() const { return static_cast<Users>(bits_ >> kUsersShift & 3); }
  [[nodiscard]] constexpr unsigned thread() const { return bits_ % (1U << kUsersShift); }
  bool operator==(const Usage&) const = default;

  // That of a granule which an asynchronous copy owns. It is later than any time, and conflicts with every use.
  static constexpr Usage in_flight() { return {kTimeLimit - 1, Use::write, Users::several_warps, 0}; }

  // For vector code. A later time gives greater bits, and the next thread the next number.
  [[nodiscard]] constexpr std::uint32_t bits() const { return bits_; }
  static constexpr std::uint32_t first_bits_at(Time time) { return time << kTimeShift; }

 private:
  static constexpr unsigned kUsersShift = 10, kUseShift = 12, kOwnShift = 14, kTimeShift = 15;

  std::uint32_t bits_ = 0;
};

// The times that matter to one warp.
struct UsageClock {
  Usage::Time block_start;     // a granule with an earlier time has not been written by this block
  Usage::Time interval_start;  // of the block's last barrier
  Usage::Time warp_barrier;    // of the last one of all the warp's lanes
  Usage::Time now;
  bool has_warp_barriers;  // otherwise two lanes are as far apart as two warps
};

// The granule's usage after the thread has used it. None if that might be a race, or might read what nothing wrote.
[[gnu::always_inline]] constexpr std::optional<Usage> after_use(Usage before, Use use, unsigned thread,
                                                                const UsageClock& clock) {
  const Usage first_use(clock.now, use, Users::one_thread, thread);
  if (before.time() < clock.block_start && use != Use::write) return std::nullopt;
  if (before.time() < clock.interval_start) return first_use;

  const bool conflicts = before.use() != use || use == Use::write;
  const bool is_own_warp = clock.has_warp_barriers && before.users() != Users::several_warps &&
                           before.thread() / emu::kWarpSize == thread / emu::kWarpSize;
  if (is_own_warp && before.time() < clock.warp_barrier)
    return Usage(clock.now, use, Users::one_thread, thread, use != Use::write && (conflicts || before.is_warps_own()));
  // Two conflicting uses by one thread keep other threads out as a write does.
  if (before.users() == Users::one_thread && before.thread() == thread)
    return conflicts ? Usage(clock.now, Use::write, Users::one_thread, thread) : before;

  if (conflicts) return std::nullopt;
  if (is_own_warp) return Usage(clock.now, use, Users::one_warp, before.thread(), before.is_warps_own());
  if (before.is_warps_own()) return std::nullopt;
  return Usage(clock.interval_start, use, Users::several_warps, 0);
}

// The commonest cases of after_use(), for vectors of usages: the first use in an interval, and a write by the thread
// that has just used the granule.
class FirstUse {
 public:
  // Lanes are counted from `first_thread`.
  [[gnu::always_inline]] FirstUse(Use use, unsigned first_thread, const UsageClock& clock)
      : writes_(use == Use::write),
        earliest_(writes_ ? 0 : Usage::first_bits_at(clock.block_start)),
        settled_times_(Usage::first_bits_at(clock.interval_start) - earliest_),
        after_(Usage(clock.now, use, Users::one_thread, first_thread).bits()),
        own_read_(Usage(clock.now, Use::read, Users::one_thread, first_thread).bits()) {}

  // Whether it is such a case. The usage then becomes of().
  template <class Vector, class LaneIds>
  [[nodiscard, gnu::always_inline]] auto replaces(const Vector& before, const LaneIds& lane_ids) const
      -> decltype(before == before) {
    const auto is_settled = before - earliest_ < settled_times_;
    return writes_ ? (is_settled || before == own_read_ + lane_ids || before == after_ + lane_ids) : is_settled;
  }
  template <class LaneIds>
  [[nodiscard, gnu::always_inline]] LaneIds of(const LaneIds& lane_ids) const {
    return after_ + lane_ids;
  }

 private:
  const bool writes_;
  const std::uint32_t earliest_, settled_times_, after_, own_read_;
};

}  // namespace warpsan::detect
