// The passes that make a kernel's warp form (emu/abi/warp.h), by whole-function vectorisation (Karrenberg and Hack,
// "Whole-Function Vectorization", CGO 2011).
//
// copy-for-warps copies the kernel while it still has marks, and insert-checks treats the copy like the original. So
// both forms have the same sites, and follow undefined values in the same way. The copy then goes through two passes.
//
// prepare-warp-forms leaves it as code for one lane, but in terms that a warp can use:
//
//   whole_accesses.h   A check and the loads or stores behind it become one call, which moves the data too.
//   interleaving.h     Locals are laid out so that a word of all lanes is one vector.
//   warp_markers.h     The entry points that have a form for a whole warp are set aside, and the others inlined.
//
// vectorise then builds the new function:
//
//   read_runs.h        Which reads can be made ahead of their loop.
//   divergence.h       Which values are uniform.
//   block_order.h      An order of the blocks in which lanes that part at a branch meet again.
//   control_flow.h     Each block runs under a mask, and is skipped if that is empty.
//   wide_values.h      Arithmetic on vectors.
//   warp_calls.h       Memory, and calls into the runtime.
//   libmvec.h          Calls of libm.
//   address_patterns.h How the lanes' addresses lie in relation to each other.
//
// Nothing here needs lanes to stay together. If only some reach a barrier, say, the scheduler lets the others go on by
// themselves (emu/core/scheduler/warp_scheduler.h).
#pragma once

#include "emu/compiler/ir/llvm_passes.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// Sets `kernel.warps.entry`, unless the kernel is one that runs better, or only, a thread at a time.
void copy_for_warps(KernelRecord& kernel);

// It takes the place of inline-runtime.
void prepare_warp_form(WarpRecord& warps);

// Replaces `warps.entry`. That is null afterwards if the function has something that cannot be vectorised.
void vectorise(WarpRecord& warps, const Options& options, LlvmPasses& passes);

}  // namespace warpsan::compiler
