// A check returns an address, and loads, stores or a copy then use that. For a warp, the check has already worked out
// how the lanes' addresses lie, which is most of the work of moving the data. So the two become one call, which takes
// or returns the data as words.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// Turns short copies and fills into loads and stores. Afterwards those that go to a local say how they are aligned.
void expand_short_copies(llvm::Function& function);

// Makes a WarpMarker of each check of a read or write that it can, and lets each lane make the rest by itself.
void join_checks_with_accesses(llvm::Function& function);

}  // namespace warpsan::compiler
