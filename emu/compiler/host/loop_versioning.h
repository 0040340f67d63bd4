// The pass version-host-loops, which lets a host loop that reaches no CUDA memory run at its native speed.
//
// An announcement (host_accesses.h) is a call, which costs more than its access and stops the vectoriser. So a *guard*
// ahead of a loop asks the runtime whether all the addresses that the loop could announce are pageable memory. If they
// are, a vectorised copy without announcements runs. If not, the loop runs as it was, with every announcement.
//
// The guard's answer has to hold until the loop ends. So this is only for a nest that calls nothing that could register
// memory or synchronise, and the runtime says no while another thread could register some.
//
// Only innermost loops are copied. A guard stands as far out in the nest as its bounds are known.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/llvm_passes.h"
#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

// It runs last of the host's passes, when every announcement is in place.
void version_host_loops(llvm::Module& module, const Options& options, LlvmPasses& passes);

}  // namespace warpsan::compiler
