// Most of a template-heavy file's bitcode describes its types, and without -G no report needs them.
#pragma once

#include <llvm/IR/Module.h>

namespace warpsan::compiler {

// Keeps source positions, and the names and lines of functions, of global variables and of local aggregates.
void make_debug_info_lean(llvm::Module& module);

}  // namespace warpsan::compiler
