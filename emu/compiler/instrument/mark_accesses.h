// The pass mark-accesses: puts a mark (see ir/marks.h) before every load, store and copy that may need a check.
//
// It runs before any optimisation, while each access of the source is still an instruction. An access at a constant
// offset inside a local cannot be out of bounds or race, so it gets no mark, and SROA remains free to turn that local
// into values.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// A kernel's reads of its parameter buffer are not marked.
void mark_accesses(llvm::Function& function, bool is_kernel);

// Drops the marks that inlining or simplifying has since shown to be inside a local. Returns whether there were any.
bool drop_needless_marks(llvm::Function& function);

}  // namespace warpsan::compiler
