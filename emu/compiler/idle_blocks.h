// A grid that is far larger than its data has whole blocks whose threads all fail the kernel's opening `if (i < n)`.
// Such a block does nothing, and need not be run.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// Makes the function for emu::Kernel::is_idle, from a kernel that is marked but not yet lowered. Null if the kernel
// does not open with a test that the function can make for all threads at once.
llvm::Function* make_idle_test(llvm::Function& kernel);

}  // namespace warpsan::compiler
