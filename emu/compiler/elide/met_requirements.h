// The pass drop-met-requirements: removes the calls of __warpsan_require() that only ask for the state space which
// their address is known to be in. Most __ldg and ld.global go through a kernel's parameter, and so cost nothing more.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

void drop_met_requirements(llvm::Function& function, bool is_kernel);

}  // namespace warpsan::compiler
