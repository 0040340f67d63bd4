// The pass inline: inlines nearly every call in device code, and turns locals into values as it goes.
//
// This is not done for speed alone. In a flat kernel a pointer leads back to its variable, which gives exact bounds.
// Each barrier has a site for every path of calls that reaches it, and each site knows its whole call stack. Builtins
// get their constant arguments. So only recursion is left as calls, and what would make compile time explode.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/llvm_passes.h"
#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

// The module's accesses must have been marked.
void inline_device_functions(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels, const Options& options,
                             LlvmPasses& passes);

// Whether the pass has found that the function calls itself, directly or through others.
bool is_recursive(const llvm::Function& function);

}  // namespace warpsan::compiler
