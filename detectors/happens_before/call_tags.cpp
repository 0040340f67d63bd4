#include "detectors/happens_before/call_tags.h"

namespace warpsan::detect {

CallTags::CallTags(const Activity& call, Tick first, Tick end) : tags_(first, end), position_bits_(call.position_bits) {
  const Contract& contract = *call.contract;
  // For each role, the roles that it may overlap anywhere. This runs for each launch, so sets of roles are bit masks.
  RolePairs always_overlaps{};
  for (unsigned one = 0; one < contract.role_count; ++one) {
    for (unsigned other = 0; other < contract.role_count; ++other) {
      const Overlap overlap = contract.rules[one * contract.role_count + other].overlap;
      // A tag never conflicts with itself.
      may_overlap_[one] |= overlap != Overlap::never || one == other ? 1U << other : 0;
      always_overlaps[one] |= overlap == Overlap::always ? 1U << other : 0;
    }
  }
  for (unsigned previous = 0; previous < contract.role_count; ++previous) {
    for (unsigned current = 0; current < contract.role_count; ++current) {
      const bool stricter = (may_overlap_[previous] & ~may_overlap_[current]) == 0 &&
                            (always_overlaps[previous] & ~always_overlaps[current]) == 0;
      stands_for_[previous] |= stricter ? 1U << current : 0;
    }
  }
}

}  // namespace warpsan::detect
