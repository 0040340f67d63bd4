// Finds the loops in which a thread waits for another.
//
// A read polls if its value helps to decide whether its loop repeats. A loop is a pure wait if nothing in it evolves
// except through what it reads: then two turns that read the same values will repeat for ever unless someone writes.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace warpsan::compiler {

// Adds builtin calls that make every loop give way: at once if it is stuck, and otherwise now and then. Returns the
// marks and atomic calls that poll. With `interleave`, lanes take turns in a loop that strides through global memory.
llvm::SmallPtrSet<const llvm::Value*, 8> instrument_loops(llvm::Function& function, bool interleave);

}  // namespace warpsan::compiler
