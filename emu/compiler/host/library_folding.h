// Thrust and the standard library are layers of one-line functions. Unoptimised, those are most of what a host file
// takes to run, so the layers are folded into each other even at -O0. The user's own functions stay as they are, and so
// do their calls into a library.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

namespace warpsan::compiler {

void fold_library_code(llvm::Module& module, llvm::function_ref<bool(const llvm::Function&)> is_library,
                       llvm::function_ref<void(llvm::Function&)> simplify);

}  // namespace warpsan::compiler
