// The pass outline-long-blocks. Several of LLVM's code generation passes take time that grows with the square of a
// basic block's length, or of a value's uses. Generated and unrolled code has blocks of many thousands of instructions,
// so those become calls of functions that each hold a piece.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

void outline_long_blocks(llvm::Function& function);

}  // namespace warpsan::compiler
