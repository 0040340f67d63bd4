// The pass find-idle-blocks: lets the runtime skip blocks that would do nothing.
//
// A grid that is far larger than its data has whole blocks whose threads all fail the kernel's opening `if (i < n)`.
// If both sides of that test are affine in threadIdx.x, the block's first and last threads decide it for all of them.
// The pass puts that decision in a function of its own, which the runtime calls before it starts a block.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// Makes the function for emu::Kernel::is_idle, from a kernel that has marks and no checks yet. Null if the kernel does
// not open with such a test.
llvm::Function* make_idle_test(llvm::Function& kernel);

}  // namespace warpsan::compiler
