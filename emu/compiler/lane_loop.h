// The two ways in which a function runs its lanes.
//
// Lowered code marks where a lane begins and where it passes control to another. In general a lane has a fiber, and
// passing control is a switch. A kernel that calls no other device function can do better: it becomes one loop over its
// block's lanes, which keeps each lane's locals and live values in a small frame, and jumps to where the lane left off.
// That takes about a quarter of a switch's time, and what is the same for the whole block is worked out once.
#pragma once

#include <llvm/IR/Function.h>

#include "emu/compiler/tables.h"

namespace warpsan::compiler {

void run_on_fibers(llvm::Function& function);

// Both come after the optimiser, which works best on the code of one lane. This fills in the kernel's frame sizes.
void run_in_lane_loop(KernelRecord& kernel);

}  // namespace warpsan::compiler
