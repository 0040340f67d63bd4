// Takes the active lanes of one access through their granules' usages.
#pragma once

#include <span>

#include "detectors/shadow/usage.h"
#include "emu/core/instructions/warp_moves.h"
#include "emu/support/bits.h"

namespace warpsan::detect {

using emu::LaneMask;

class UsageWalk {
 public:
  UsageWalk(Usage* usages, unsigned granule_shift, Use use, unsigned first_thread, const UsageClock& clock)
      : usages_(usages),
        granule_shift_(granule_shift),
        use_(use),
        first_thread_(first_thread),
        clock_(clock),
        first_use_(use, first_thread, clock),
        saturated_(Usage(clock.interval_start, use, Users::several_warps, 0).bits()) {}

  // Whether the log must hold the access. It need not if it already has others that stand for this one.
  [[nodiscard]] bool adds_something() const { return adds_something_; }

  // Each of these returns false if a lane's use might be a fault.
  // For lanes that share no granule, and lie close together. It reads and rewrites whole rows of usages from `lowest`
  // on.
  [[gnu::always_inline]] bool try_footprint(std::size_t lowest, const emu::Footprint& footprint, LaneMask active) {
    Usage* usages = usages_ + (lowest >> granule_shift_);
    for (unsigned index = 0; index < footprint.row_count; ++index) {
      const emu::Row& row = footprint.lanes[index];
      const emu::Words lane_ids = emu::load_lanes(row), before = emu::load_lanes<std::uint32_t>(usages);
      const LaneMask used = emu::moves::active_in(footprint, index, active);
      const LaneMask replaced = emu::lanes_where(first_use_.replaces(before, lane_ids)) & used;
      const LaneMask unchanged = use_ != Use::write ? emu::lanes_where(before == saturated_) : 0;
      emu::store_lanes(static_cast<void*>(usages),
                       emu::in_lanes<std::uint32_t>(replaced) ? first_use_.of(lane_ids) : before);
      adds_something_ |= replaced != 0;
      for (const unsigned i : SetBits(used & ~(replaced | unchanged))) {
        if (!try_granule(usages[i], row[i])) return false;
      }
      usages += row.size();
    }
    return true;
  }

  template <class OffsetOf>
  [[gnu::always_inline]] bool try_lanes(LaneMask active, std::size_t size, OffsetOf offset_of) {
    switch (size >> granule_shift_) {
      case 1: return try_lanes<1>(active, 1, offset_of);
      case 2: return try_lanes<2>(active, 1, offset_of);
      case 4: return try_lanes<4>(active, 1, offset_of);
      case 8: return try_lanes<8>(active, 1, offset_of);
      default: return try_lanes<1>(active, size >> granule_shift_, offset_of);
    }
  }

 private:
  // Each lane has `groups` times `kGranules` granules.
  template <unsigned kGranules, class OffsetOf>
  [[gnu::always_inline]] bool try_lanes(LaneMask active, std::size_t groups, OffsetOf offset_of) {
    using Group = std::uint32_t __attribute__((ext_vector_type(kGranules)));
    for (const unsigned lane_id : SetBits(active)) {
      Usage* usages = usages_ + (offset_of(lane_id) >> granule_shift_);
      for (const Usage* end = usages + groups * kGranules; usages != end; usages += kGranules) {
        Group before;
        std::memcpy(&before, usages, sizeof before);
        if (__builtin_reduce_and(first_use_.replaces(before, lane_id)) != 0) {
          const Group after = first_use_.of(lane_id);
          std::memcpy(static_cast<void*>(usages), &after, sizeof after);
          adds_something_ = true;
        } else if (use_ == Use::write || __builtin_reduce_or(before ^ saturated_) != 0) {
          for (Usage& usage : std::span(usages, kGranules)) {
            if (!try_granule(usage, lane_id)) return false;
          }
        }
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool try_granule(Usage& usage, unsigned lane_id) {
    const std::optional<Usage> after = after_use(usage, use_, first_thread_ + lane_id, clock_);
    if (!after) return false;
    const bool is_repeated = usage == *after && usage.use() == use_ && use_ != Use::write;
    adds_something_ |= !is_repeated || usage.users() == Users::one_warp;
    usage = *after;
    return true;
  }

  Usage* const usages_;
  const unsigned granule_shift_;
  const Use use_;
  const unsigned first_thread_;
  const UsageClock clock_;
  const FirstUse first_use_;
  const std::uint32_t saturated_;
  bool adds_something_ = false;
};

}  // namespace warpsan::detect
