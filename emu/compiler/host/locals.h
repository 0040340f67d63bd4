// The pass announce-host-locals: tells the runtime the bounds of the host's local variables that a copy may be given,
// so that it can report one that overruns them (detectors/memory/host_locals.h).
//
// These are the arrays whose address escapes, and any variable that is passed straight to a call of CUDA's or to a
// wrapper of one. Other escaping variables, such as every std::string, are too many to be worth a call each.
#pragma once

#include <llvm/IR/Module.h>

namespace warpsan::compiler {

// Run it last, when functions and their frames are final.
void announce_host_locals(llvm::Module& module);

}  // namespace warpsan::compiler
