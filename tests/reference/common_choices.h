// The random choices that programs of interpreted and of compiled kernels have in common.
#pragma once

#include <functional>

#include "tests/reference/program.h"
#include "tests/reference/random.h"

namespace reference {

// One launch, or the launches of one Thrust call.
using Launches = std::vector<Step>;

// Calls `make_launches` one to three times, and puts the results on random streams among copies, fills, events and the
// host's own accesses. Those start within the first `hot_bytes` of global memory.
Program surround_with_host_steps(Random& random, unsigned hot_bytes, const std::function<Launches()>& make_launches);

std::shared_ptr<const Call> random_call(Random& random);

// A mask for __syncwarp that often parts the first few lanes, which are the ones that generated accesses favour.
unsigned random_mask(Random& random);

// Two adjoining ranges of whole warps, of which one waits at a counted barrier and the other, if any, only arrives.
struct BarrierMembers {
  unsigned first_waiting, waiting, first_arriving, arriving;  // in threads
};
BarrierMembers random_barrier_members(Random& random, unsigned threads);

}  // namespace reference
