// The pass keep-launchers-plain. A library that picks one of hundreds of kernels has a host function for each, and
// optimising those can take as long as parsing the file. Beside the launch, their own time counts for nothing.
#pragma once

#include <llvm/IR/Module.h>

namespace warpsan::compiler {

// Keeps the optimiser away from each function that launches a kernel and has no loop.
void keep_launchers_plain(llvm::Module& module);

}  // namespace warpsan::compiler
