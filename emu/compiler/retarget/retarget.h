// The pass retarget: makes clang's module for a GPU into one for this machine's processor.
//
// Symbols get a suffix, so that the two sides of a file can share an object. Attributes and flags that promise the
// optimiser a correct program (noalias, nonnull, inbounds, nsw) are dropped, because with them it may delete the very
// faults that we look for. Each kernel becomes a function of one pointer, to the buffer that holds the launch's
// parameters.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "emu/compiler/ir/llvm_passes.h"
#include "emu/compiler/records/binding.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// Returns a record for each kernel that the host side can launch.
std::vector<KernelRecord> retarget_device_module(llvm::Module& module, const HostView& host, const Options& options,
                                                 const LlvmPasses& passes);

}  // namespace warpsan::compiler
