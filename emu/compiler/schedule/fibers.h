// The pass switch-fibers: the general way to pass control between lanes.
//
// Each lane has a fiber with a stack of its own, so it can stop anywhere, even deep in recursion. The pass replaces
// each marker at which a lane stops with the runtime's switch of fibers, inlined. A work-item loop has no markers left.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

void switch_fibers(llvm::Function& function);

}  // namespace warpsan::compiler
