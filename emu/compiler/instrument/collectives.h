// The pass mark-collectives: brackets each call that the user's code makes of a block's or a warp's collective of
// CUB's, for detectors/contracts/collectives.cpp.
//
// Only a collective with a barrier inside is marked. Any other passes nothing between threads through its TempStorage,
// as when WarpReduce shuffles or BlockLoad loads directly, and so cannot reuse it too early.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

void mark_collectives(llvm::Module& module, const Options& options);

}  // namespace warpsan::compiler
