// Finds the loops whose lanes should be interleaved.
//
// CUDA code is written so that neighbouring lanes touch neighbouring addresses, while each lane's own loop takes long
// strides. Run one lane at a time, such a loop misses the cache on every access. If each lane yields after a few
// iterations, the next finds the same cache lines still there. This is an estimate, which affects only speed.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace warpsan::compiler {

// Whether the loop seems to take long steps through global memory, with no barrier to keep its lanes together.
bool has_long_strides(const llvm::Loop& loop);

}  // namespace warpsan::compiler
