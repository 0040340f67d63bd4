// Compiling a kernel when it is first launched. A test launches few of a library's kernels, and lowering all of them
// can take ten times as long as clang's front end.
//
// The pass defer-kernels takes kernels out of the file, and leaves their bitcode in the object instead. The file keeps
// its variables, and the kernels whose code depends on the linker: those that use function pointers or another file's
// symbols. Starting a compiler has a price, so small kernels are compiled in *batches*.
//
// At run time, `warpsan-lower --batch N` loads that batch from the bitcode and takes it through the remaining passes.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <vector>

#include "emu/compiler/analysis/reach.h"
#include "emu/compiler/ir/llvm_passes.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// Gives each deferred kernel a batch in place of its entry.
DeferredCode defer_kernels(llvm::Module& module, std::vector<KernelRecord>& kernels, Reach& reach,
                           const Options& options);

struct Batch {
  std::unique_ptr<llvm::Module> module;
  std::vector<KernelRecord> kernels;
};

// Reads only the functions that the batch needs. `options` gains those that the file was built with.
Batch load_batch(const std::string& path, llvm::LLVMContext& context, Options& options, LlvmPasses& passes);

}  // namespace warpsan::compiler
