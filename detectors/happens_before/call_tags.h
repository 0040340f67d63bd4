// Quick answers about two stamps of one Thrust call. Accessor has the full ones.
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

  // These are false for a stamp from outside those ticks, and so for every stamp outside a call.
  [[nodiscard]] bool owns(Stamp stamp) const { return stamp - begin_ < length_; }
  [[nodiscard]] bool same_position(Stamp past, Stamp now) const {
    return owns(past) && ((index(past) ^ index(now)) & ((Stamp{1} << position_bits_) - 1)) == 0;
  }
  // Whether the contract lets the two share memory.
  [[nodiscard]] bool may_overlap(Stamp past, Stamp now) const { return holds(may_overlap_, past, now); }
  // Whether all that would conflict with the later of two reads also conflicts with the earlier.
  [[nodiscard]] bool stands_for(Stamp past, Stamp now) const { return holds(stands_for_, past, now); }

 private:
  using Relation = std::array<std::uint16_t, kMaxRoles>;

  [[nodiscard]] Stamp index(Stamp stamp) const { return (stamp - begin_) >> kThreadShift; }
  [[nodiscard]] unsigned role(Stamp stamp) const { return (index(stamp) >> position_bits_) % kMaxRoles; }
  [[nodiscard]] bool holds(const Relation& relation, Stamp past, Stamp now) const {
    return same_position(past, now) && (relation[role(past)] >> role(now) & 1) != 0;
  }

  Stamp begin_ = 0, length_ = 0;
  unsigned position_bits_ = 0;
  Relation may_overlap_{}, stands_for_{};
};

}  // namespace warpsan::detect
