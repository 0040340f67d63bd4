// The pass work-item-loop: turns a kernel into one loop over its block's lanes, as PoCL does for OpenCL's work-items.
//
// Instrumented code has a marker where a lane begins, and one wherever it stops and another may run. In general each
// lane has a fiber, and stopping is a switch (see fibers.h). A kernel that calls no other device function needs no
// stack for each lane. Its locals, and the values that are live where it stops, go in a small frame, and resuming a
// lane is an indirect jump. That takes about a quarter of a switch's time, and what is the same for the whole block is
// worked out once.
//
//   head:      the block's prologue; ask the scheduler for the first lane
//   choice:    return if there is no lane; otherwise load its frame and its resume point
//   dispatch:  jump to the resume point
//   a region:  the kernel's code, from a resume point to the next stop
//   a stop:    if the lanes before this one stopped here too, go to the dispatch with the next lane and frame;
//              otherwise ask the scheduler, and go to the choice
#pragma once

#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// Runs after the optimiser, which works best on the code of one lane. Fills in the sizes of the kernel's frame.
void make_work_item_loop(KernelRecord& kernel);

}  // namespace warpsan::compiler
