// Finds the reads that a warp can make ahead of their loop, many iterations' worth in one call.
//
// A *run* is what one read does in consecutive iterations, if its lanes' addresses all move by one step. The runtime
// checks a run as a whole, logs it once, and loads its rows (emu::ReadRun). The iterations that follow only pick up
// their rows. If the runtime cannot vouch for a whole run, it makes one ordinary read, so the loop needs no second
// copy.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace warpsan::compiler {

// The values are the lane's function's. Nothing else uses them, so no pass may run before the vectoriser does.
struct RunPlan {
  llvm::Instruction* iterations;  // in the loop's preheader: how often the lane is sure to read so, as an i32
  llvm::Value* iteration;         // counts from 0
  llvm::Value* step;              // in bytes
  unsigned slot;                  // which of the loop's runs it is
  bool loop_writes;               // to memory other than locals
};

// By the marker of the read.
using RunPlans = llvm::DenseMap<const llvm::CallInst*, RunPlan>;

RunPlans plan_runs(llvm::Function& lane);

}  // namespace warpsan::compiler
