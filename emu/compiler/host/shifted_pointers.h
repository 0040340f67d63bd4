// The pass announce-shifts: tells the runtime of host arithmetic that may take a pointer out of its object.
//
// A program that gives a kernel one chunk of a large array may pass `chunk - first_index`, so that the kernel can use
// the indices of the whole. That pointer may happen to lie in another allocation, and only the host has seen which one
// it came from. See detectors/memory/shifted_pointers.h.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

// For a module that has not been optimised.
void announce_shifts(llvm::Module& module, const Options& options);

}  // namespace warpsan::compiler
