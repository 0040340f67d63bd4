// The contract's answers about two epochs of one Thrust call, as bit tests that need no look-up of a tick's owner. Each
// may be wrong only in saying no; CurrentAccess has the full answers.
#pragma once

#include <array>

#include "detectors/happens_before/timeline.h"

namespace warpsan::detect {

constexpr unsigned kMaxRoles = 16;

class CallTags {
 public:
  CallTags() = default;
  // The ticks from `first` to `end` are those of consecutive launches of the call, kMaxRoles roles to each.
  CallTags(const Activity& call, Tick first, Tick end);

  // These are false for an epoch from outside those ticks, and so for every epoch outside a call.
  [[nodiscard]] bool owns(Epoch epoch) const { return tags_.contains(epoch); }
  [[nodiscard]] bool same_position(Epoch previous, Epoch current) const {
    return owns(previous) && ((index(previous) ^ index(current)) & ((std::uint64_t{1} << position_bits_) - 1)) == 0;
  }
  // Whether the contract lets the two share memory.
  [[nodiscard]] bool may_overlap(Epoch previous, Epoch current) const { return holds(may_overlap_, previous, current); }
  // Whether every access that would conflict with the later of two reads also conflicts with the earlier, so that the
  // later need not be recorded.
  [[nodiscard]] bool stands_for(Epoch previous, Epoch current) const { return holds(stands_for_, previous, current); }

 private:
  using RolePairs = std::array<std::uint16_t, kMaxRoles>;

  [[nodiscard]] std::uint64_t index(Epoch epoch) const { return epoch.threads_since(tags_.begin()); }
  [[nodiscard]] unsigned role(Epoch epoch) const { return (index(epoch) >> position_bits_) % kMaxRoles; }
  [[nodiscard]] bool holds(const RolePairs& pairs, Epoch previous, Epoch current) const {
    return same_position(previous, current) && (pairs[role(previous)] >> role(current) & 1) != 0;
  }

  EpochRange tags_;
  unsigned position_bits_ = 0;
  RolePairs may_overlap_{}, stands_for_{};
};

}  // namespace warpsan::detect
