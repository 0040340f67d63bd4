// The two halves of the job.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/binding.h"
#include "emu/compiler/options.h"
#include "emu/compiler/passes.h"

namespace warpsan::compiler {

// From clang's GPU module to checked, optimised code for the CPU, with the tables that register it.
void lower_device_side(llvm::Module& module, const HostView& host, const Options& options, Passes& passes);

// Records the user's line at each call into a library, and announces accesses that may reach CUDA's memory.
void instrument_host_side(llvm::Module& module, const Options& options, Passes& passes);

}  // namespace warpsan::compiler
