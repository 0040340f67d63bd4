// The passes that instrument host code, which can race with a kernel through managed, pinned or registered memory.
//
// Each access that may reach such memory is announced to the runtime, and so is each atomic and fence, since those
// order host threads. Around each call that leaves the user's code, the call's site is stored where the runtime can
// find it, so that a fault inside a library or the CUDA API is reported at the user's line.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/llvm_passes.h"
#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

// Whether the module names a call that turns the program's own memory into CUDA memory.
bool may_register_memory(const llvm::Module& module);

// The pass instrument-host-user. It runs before the optimiser, so that a dead access of the user's is still checked.
void instrument_host_user_code(llvm::Module& module, const Options& options);

// The pass instrument-host-libraries. It runs after the optimiser, when most of the libraries' accesses are gone.
void instrument_host_libraries(llvm::Module& module, const Options& options);

// The pass fold-host-libraries; see library_folding.h. It runs after the libraries are instrumented, so that their dead
// accesses are still checked. It leaves alone a module that is optimised, or is built for a debugger.
void fold_host_libraries(llvm::Module& module, const Options& options, LlvmPasses& passes);

}  // namespace warpsan::compiler
