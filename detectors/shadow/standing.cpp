#include "detectors/shadow/standing.h"

namespace warpsan::detect {

// A block that has used up its ticks has moved to a segment of its own, so the launch's epochs may be anywhere.
Standing look_up_standing(BlockState& state, Epoch earlier) {
  if (const auto known = state.other_activities.find(earlier)) return *known ? Standing::past : Standing::unrelated;
  const Segment& segment = segment_of(earlier.tick());
  if (segment.activity != state.activity) {
    const bool is_before = happens_before(*segment.activity, state.operation->happened_before.clock);
    state.other_activities.add({segment.first, segment.end}, is_before);
    return is_before ? Standing::past : Standing::unrelated;
  }
  const EpochOwner owner(earlier);
  if (owner.tick < state.operation->segment->first) return Standing::past;
  if (owner.block != state.block->number || owner.is_asynchronous()) return Standing::other_block;
  return earlier < state.barrier_epoch ? Standing::before_barrier : Standing::same_block;
}

}  // namespace warpsan::detect
