// Happens-before through a cluster's barrier.
//
// As at any split barrier, a phase gathers what its threads did before they arrived, and a wait acquires that. A
// relaxed arrival passes on only what fences of cluster scope have released, and what is known to have been performed
// (ThreadSync::performed). fence.mbarrier_init adds the thread's own accesses to that. A thread that has exited counts
// as having arrived.
#pragma once

#include "detectors/happens_before/release_acquire.h"

namespace warpsan::detect {

// What one block knows of the barrier.
struct ClusterBarrier {
  struct Phase {
    ThreadSync released;
    // What came before any arrival, even a relaxed one. It orders no access, but it does say that an access was made
    // while a block that has waited was still running.
    VectorClock executed;
  };

  Phase open;            // its own threads' arrivals
  Phase ended;           // all blocks'
  VectorClock outlived;  // `executed`, of the last phase that one of its threads has waited for
  const emu::Site* last_wait = nullptr;
};

}  // namespace warpsan::detect
