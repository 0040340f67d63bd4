// The pass find-write-sets: which global memory a kernel can write. Reads of any other allocation cannot race within a
// launch, which lets the race detector put off recording them.
#pragma once

#include <llvm/IR/Function.h>

#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// For a kernel that has marks and no checks yet.
WriteSetRecord find_write_set(llvm::Function& kernel);

}  // namespace warpsan::compiler
