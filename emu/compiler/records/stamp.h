// Stamps an object file with the hash of the ABI. emu/abi/stamp.h explains the scheme.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

// Makes the references to warpsan's own symbols weak, and adds the constructor that shows the stamp to the runtime.
// A module that uses none of those symbols is left as it is, so that it still links without the runtime.
void stamp_module(llvm::Module& module, const Options& options);

}  // namespace warpsan::compiler
