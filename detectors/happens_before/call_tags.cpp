#include "detectors/happens_before/call_tags.h"

#include <algorithm>

namespace warpsan::detect {

CallTags::CallTags(const Activity& call, Tick first, Tick end)
    : begin_(stamp_at(first)), length_(stamp_at(end - first)), position_bits_(call.position_bits) {
  const Contract& contract = *call.contract;
  // A tag never conflicts with itself.
  const auto overlap = [&](unsigned one, unsigned other) {
    return std::max(contract.rules[one * contract.role_count + other].overlap,
                    one == other ? Overlap::same_position : Overlap::never);
  };
  for (unsigned past = 0; past < contract.role_count; ++past) {
    for (unsigned now = 0; now < contract.role_count; ++now) {
      bool stricter = true;
      for (unsigned third = 0; third < contract.role_count; ++third)
        stricter &= overlap(past, third) <= overlap(now, third);
      may_overlap_[past] |= overlap(past, now) != Overlap::never ? 1U << now : 0;
      stands_for_[past] |= stricter ? 1U << now : 0;
    }
  }
}

}  // namespace warpsan::detect
