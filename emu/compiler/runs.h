// Checks a loop's reads a run at a time.
//
// In a counted loop that synchronises with nothing, a read whose address takes fixed steps is known in advance for all
// turns. So the loop gets a copy without those checks, and ahead of the copy one call for each run of reads:
//
//   while (turns = __warpsan_read_run(first, step, turns left, ...)) the copy, for so many turns;
//   the loop as it was, for the turns that are left;
//
// A run that has a fault, or needs more thought, gives 0 turns. The loop itself then makes the reports.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// Its arguments are the first address, the step in bytes, the turns, and a mark's size, alignment and whether it
// copies.
constexpr llvm::StringLiteral kReadRun = "__warpsan_read_run";

// For a function that is marked but not yet lowered. `interleave` is as for instrument_loops().
void check_reads_in_runs(llvm::Function& function, bool interleave);

}  // namespace warpsan::compiler
