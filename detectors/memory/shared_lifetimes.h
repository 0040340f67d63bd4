// Accesses to shared memory that may come before its block has started, or after it has exited.
//
// THE RULE. A block's shared memory exists only while the block runs (CUDA C++ Programming Guide, "Distributed Shared
// Memory"). So an access by another block must be ordered after its start and before its exit, and a bulk copy, even
// its own, must have been waited for. The fault is `use-after-free`.
//
// THE METHOD. Each block remembers the last access of each *visitor*: a thread of another block, or a queue of
// asynchronous operations. When the cluster has ended, each must be known to one of the block's threads. Since no
// data passes here, a relaxed arrival at the cluster's barrier counts too.
#pragma once

#include "detectors/happens_before/block_state.h"

namespace warpsan::detect {

// The lane, or an operation that it starts, accesses the shared variable with this epoch.
void note_visit(const emu::Lane& lane, Epoch epoch, const emu::Object& object, std::uintptr_t address);

}  // namespace warpsan::detect
