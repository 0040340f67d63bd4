// The pass summarise-kernels: tells the runtime what a launch of each kernel needs.
//
// A block must have room for every shared variable that its kernel may reach, and the race detector keeps less state
// for a kernel that has no fence or barrier. Both depend on the functions that the kernel calls as well as on its own
// body, so the pass joins the summaries that insert-checks made along the call graph.
#pragma once

#include <llvm/ADT/SetVector.h>

#include <map>
#include <vector>

#include "emu/compiler/records/variables.h"

namespace warpsan::compiler {

// What a kernel needs to know about a function that it may reach.
struct FunctionSummary {
  std::uint32_t traits = 0;  // of emu::Kernel
  std::uint64_t local_bytes = 0;
  bool calls_through_pointer = false;
  bool grows_stack = false;  // with an alloca whose size is not known on entry
  llvm::SetVector<llvm::Function*> callees;
  std::vector<const Variables::Info*> shared_variables;

  // Whether all that a lane keeps fits a frame of a fixed size, so that it needs no stack of its own.
  [[nodiscard]] bool fits_a_frame() const { return callees.empty() && !calls_through_pointer && !grows_stack; }
};

using Summaries = std::map<const llvm::Function*, FunctionSummary>;

// `address_taken` are the functions that a call through a pointer may reach.
void summarise_kernel(KernelRecord& kernel, const Summaries& summaries, llvm::ArrayRef<llvm::Function*> address_taken,
                      const Options& options);

}  // namespace warpsan::compiler
