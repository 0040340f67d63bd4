// The pass find-early-waits. In a programmatic dependent launch, each thread follows the kernel before it only once it
// has called cudaGridDependencySynchronize(), and keeping track of that for each thread is slow. Most such kernels make
// the call before they touch anything that another kernel could, and can then be checked like an ordinary launch.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// Whether such a call dominates every access that may be to global memory. The kernel must be marked and inlined.
bool waits_before_global_accesses(llvm::Function& kernel);

}  // namespace warpsan::compiler
