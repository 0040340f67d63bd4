// The pass insert-yields: makes every loop that could run for long let other threads run.
//
// Lanes are scheduled cooperatively, so a thread that spins on a flag would otherwise starve the thread that sets it.
// The pass sorts loops by a backward slice from their exits:
//
// - A read polls if it is volatile or atomic, and its value helps to decide whether its loop repeats.
// - A loop is a pure wait if its only state is what it reads. Two iterations that read the same values will then repeat
//   for ever unless another thread writes. It yields on every back edge, and gives the runtime a digest of the values
//   read, which is how a deadlock is told from slow progress.
// - A loop that is sure to end or to meet a barrier soon, and cannot be waiting, is left alone.
// - Any other loop yields once in so many iterations: often if it may be waiting, and seldom if it only computes.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// Adds the builtin calls that yield, and notes with set_polls() which marks and atomics poll. With `interleave`, a loop
// with long strides yields every few iterations; see analysis/long_strides.h.
void insert_yields(llvm::Function& function, bool interleave);

}  // namespace warpsan::compiler
