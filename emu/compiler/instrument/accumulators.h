// Lets the runtime see a thread touch the accumulators of a wgmma that it has not waited for.
//
// Registers have no addresses, but the variables that hold them do until they are promoted. So the translation of a
// wgmma marks each variable to which it stores a result, and that keeps the variable in memory through inlining. This
// pass then tells the runtime which bytes of which local each product holds, and of every other access to those locals.
// Moving a value into the next wgmma is no access, and neither is an asm statement that leaves it as it was.
//
// It misses accumulators that are reached through a pointer which may lead to several locals.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// Returns whether the function had any marks. Its locals are then worth promoting again.
bool guard_accumulators(llvm::Function& function);

}  // namespace warpsan::compiler
