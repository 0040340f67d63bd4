// The passes note-captured-this, note-divergence and note-updates. None changes a check: they leave on the marks what a
// report needs in order to name a cause.
#pragma once

#include <llvm/IR/Module.h>

namespace warpsan::compiler {

// Gives SiteForm::captured_this to the accesses to members through a `this` that a lambda captured, in the lambda and
// in the member functions that it calls. It must run before inlining, which hides where the pointer came from.
void note_captured_this(llvm::Module& module);

// Tells each access which branch, if any, keeps some threads of a block from reaching it, or from reaching it as often
// as the others. No hint may then put a block barrier beside it. A value counts as differing between threads if it
// depends on threadIdx, an atomic, a warp primitive, a local in memory or a call.
void note_divergence(llvm::Function& function, bool is_kernel);

// Links a read to the write of the same address that follows it in straight-line code, as in `*total += x`.
void note_updates(llvm::Function& function);

}  // namespace warpsan::compiler
