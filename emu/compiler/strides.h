// Finds the loops in which lanes should take turns.
//
// CUDA code is written so that neighbouring lanes touch neighbouring addresses, while each lane's own loop takes long
// steps. Run lane by lane, such a loop misses the cache on every access.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace warpsan::compiler {

// Whether the loop seems to take long steps through global memory, with no barrier to keep its lanes together.
bool strides_through_memory(const llvm::Loop& loop);

}  // namespace warpsan::compiler
