// Vectorises control flow. The warp goes through the blocks in their order (block_order.h). Each has a mask of the
// lanes that have branched to it, and is skipped if that is empty. A loop repeats for as long as a lane takes its back
// edge.
//
// A branch only adds lanes to its successors' masks, and gives those lanes' values to the successors' phis. Masks and
// phis are variables in memory at first, and LLVM's mem2reg makes values of them.
#pragma once

#include "emu/compiler/records/tables.h"
#include "emu/compiler/vectorise/read_runs.h"

namespace warpsan::compiler {

// Fills in `wide`, which is empty and has the type of emu::WarpCode::entry. It may throw CannotVectorise.
void emit_warp_form(llvm::Function& lane, const RunPlans& runs, llvm::Function& wide, WarpRecord& record);

}  // namespace warpsan::compiler
