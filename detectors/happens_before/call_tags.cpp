#include "detectors/happens_before/call_tags.h"

#include <algorithm>

namespace warpsan::detect {

CallTags::CallTags(const Activity& call, Tick first, Tick end)
    : begin_(epoch_at(first)), length_(epoch_at(end - first)), position_bits_(call.position_bits) {
  const Contract& contract = *call.contract;
  // A tag never conflicts with itself.
  const auto overlap = [&](unsigned one, unsigned other) {
    return std::max(contract.rules[one * contract.role_count + other].overlap,
                    one == other ? Overlap::same_position : Overlap::never);
  };
  for (unsigned previous = 0; previous < contract.role_count; ++previous) {
    for (unsigned current = 0; current < contract.role_count; ++current) {
      bool stricter = true;
      for (unsigned third = 0; third < contract.role_count; ++third)
        stricter &= overlap(previous, third) <= overlap(current, third);
      may_overlap_[previous] |= overlap(previous, current) != Overlap::never ? 1U << current : 0;
      stands_for_[previous] |= stricter ? 1U << current : 0;
    }
  }
}

}  // namespace warpsan::detect
