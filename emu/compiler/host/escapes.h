// Which calls may write managed or pinned memory unseen.
//
// Such memory starts as zeros. Once its address has gone to code that warpsan did not compile, a zero may be one that
// this code wrote, so reading it is no longer reported. A call is spared that if it cannot write through the pointer,
// or if its callee turns out, when the program is linked, to be one that warpsan has compiled.
#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace warpsan::compiler {

// Before a call to a function that the module only declares, tells the runtime of one of its pointer arguments.
void announce_escape(llvm::CallBase& call, unsigned argument);

// The pass vouch-for-functions: lets other files see that this one's functions announce their own accesses.
void vouch_for_functions(llvm::Module& module);

}  // namespace warpsan::compiler
