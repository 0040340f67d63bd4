// The limits that nvcc holds a file to when it builds it. A program that passes one would never have reached a GPU, so
// it does not compile here either.
#pragma once

#include <llvm/IR/Module.h>

#include <cstdint>

#include "emu/compiler/analysis/reach.h"

namespace warpsan::compiler {

// For a module as clang made it.
void check_constant_memory(const llvm::Module& device);

void check_parameter_bytes(const llvm::Function& kernel, std::uint64_t bytes);

// Whether the shared variables that the kernel names may be too large. Inlining may yet show some to be unused.
bool may_pass_shared_memory_limit(llvm::Function& kernel, Reach& reach);
// For a kernel that has been marked and inlined.
void check_shared_memory(llvm::Function& kernel, Reach& reach);

}  // namespace warpsan::compiler
