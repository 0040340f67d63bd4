// How an earlier access stands to the current one, as far as launches and block barriers tell. That is all that the
// fast paths ask. The general rule also knows of warp barriers, releases and acquires.
#pragma once

#include "detectors/happens_before/block_state.h"

namespace warpsan::detect {

enum class Standing : std::uint8_t {
  past,            // it happens before the whole of the current activity, or before the last grid barrier
  before_barrier,  // the block made it, before its last barrier
  same_block,      // the block made it since
  other_block,     // another block of the launch made it, or an asynchronous operation
  unrelated,       // it belongs to another activity, which does not happen before this one as a whole
};

constexpr bool is_same_activity(Standing standing) {
  return standing != Standing::past && standing != Standing::unrelated;
}

Standing look_up_standing(BlockState& state, Epoch earlier);

// For an access to global memory by a block of an ordinary launch.
[[gnu::always_inline]] inline Standing standing_of(BlockState& state, Epoch earlier) {
  if (earlier < state.watermark) [[likely]] {
    return Standing::past;
  }
  if (state.owns(earlier)) return earlier < state.barrier_epoch ? Standing::before_barrier : Standing::same_block;
  if (state.is_from_other_block(earlier)) return Standing::other_block;
  return look_up_standing(state, earlier);
}

}  // namespace warpsan::detect
