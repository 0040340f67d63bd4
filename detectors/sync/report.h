// The detector of threads that fail to meet: barrier-divergence, warp-mask, deadlock and timeout.
//
// THE RULES are those of the CUDA C++ Programming Guide ("Synchronization Functions", "Warp Shuffle Functions").
//   - All threads of a block that have not exited must reach the same __syncthreads(). Barriers differ by their place
//   in
//     the source, so the two branches of an `if` do not meet. GPUVerify calls the fault barrier divergence (Betts et
//     al., "GPUVerify: a Verifier for GPU Kernels", OOPSLA 2012).
//   - A lane that calls a warp primitive must be in its mask. Every lane in the mask that has not exited must call the
//     same primitive with the same mask, from any place.
//   - Some thread must always be able to proceed.
//
// THE METHOD. The scheduler cannot go on without noticing each of these, and calls a hook. This folder only explains
// them. A polling loop counts as blocked once two iterations in a row have read the same values and nothing else in it
// changes, so a long wait that ends is no deadlock.
//
// WHAT IT MISSES
//   - Threads that reach one barrier in different iterations of a loop, or through different calls of a function that
//     was not inlined. They meet, as they would on a GPU.
//   - A livelock, or a wait that counts its attempts: the loop keeps changing, so only --timeout ends it.
//   - Deadlocks that need another schedule, and those among host threads alone.
#pragma once

#include <span>

#include "detectors/report/finding.h"
#include "emu/core/scheduler/execution.h"

namespace warpsan::detect {

// Makes a finding of kind `deadlock` or `timeout`, with a table of where the launches' threads stand.
void report_standstill(report::Kind kind, std::span<const emu::Execution* const> launches);

}  // namespace warpsan::detect
