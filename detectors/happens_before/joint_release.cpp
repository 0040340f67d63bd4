#include "detectors/happens_before/joint_release.h"

#include "emu/support/assertion.h"

namespace warpsan::detect {

ScopedClocks JointRelease::released_by(unsigned first, unsigned end) const {
  WARPSAN_DCHECK(first < end && end <= fence_.lane_count);
  VectorClock snapshot = common_;
  if (end - first == fence_.lane_count) {
    snapshot.raise(fence_.warp_key, fence_.time);
  } else {
    for (unsigned lane_id = first; lane_id < end; ++lane_id)
      snapshot.raise(fence_.first_thread_key + lane_id, fence_.time);
  }
  ScopedClocks released;
  released.join(snapshot, fence_.scope);
  return released;
}

ThreadSync JointRelease::sync_of(unsigned first, unsigned end) const {
  ThreadSync sync{.released = released_by(first, end)};
  if (!update) return sync;
  // The last of the lanes has found all that the others have.
  ScopedClocks found = update->found_by_first;
  if (end > 1) {
    found.join(update->released_by_block, update->scope);
    found.join(released_by(0, end - 1), update->scope);
  }
  sync.observed.add(Observations::kNoLineage, found);
  sync.out_of_scope = update->everything;
  return sync;
}

}  // namespace warpsan::detect
