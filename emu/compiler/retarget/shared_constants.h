// The pass expand-shared-constants. Clang initialises `int* buffers[2] = {ping, pong}` by copying from a constant. But
// the address of a shared variable differs from block to block here, so each function builds such a constant for
// itself.
#pragma once

#include <llvm/IR/Module.h>

namespace warpsan::compiler {

void expand_shared_constants(llvm::Module& module);

}  // namespace warpsan::compiler
