// CuTe hands every mma and wgmma to a helper as a pointer to a function. A kernel that calls through a pointer cannot
// be deferred, so such a helper is copied for each function that it is given, and calls that directly.
#pragma once

#include <llvm/IR/Module.h>

namespace warpsan::compiler {

void specialise_for_function_arguments(llvm::Module& module);

}  // namespace warpsan::compiler
