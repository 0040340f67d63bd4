// The pass mark-unset-locals: fills each of the user's locals, where it is declared, with bytes that stand for "never
// set".
//
// The fill is a memset whose byte comes from a marker. SROA splits it along with its local, so the marker's byte ends
// up in exactly the values and the memory that the program reads without having set them, and insert-checks gives it
// an origin. Where a local is always set first, nothing is left of either.
//
// A library's locals are left alone. CUB, for one, computes with the unset items of a partial tile by design.
#pragma once

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

// The module must still have the debug records of its locals.
void mark_unset_locals(llvm::Module& module, const Options& options);

// The name that a call of Marker::unset has been given. It is empty for a function's result, and for what alloca gives.
llvm::StringRef name_of_unset_local(const llvm::CallInst& marker);

// Whether the instruction is such a marker, or the fill that uses it.
bool marks_unset_local(const llvm::Instruction& instruction);

}  // namespace warpsan::compiler
