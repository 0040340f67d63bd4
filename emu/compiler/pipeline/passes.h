// The named passes, and the state that they hand on to each other.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <optional>

#include "emu/compiler/analysis/reach.h"
#include "emu/compiler/instrument/summaries.h"
#include "emu/compiler/ir/llvm_passes.h"
#include "emu/compiler/ir/options.h"
#include "emu/compiler/records/binding.h"
#include "emu/compiler/records/tables.h"
#include "emu/compiler/records/variables.h"

namespace warpsan::compiler {

// One file on its way through the passes.
struct Compilation {
  Options options;
  LlvmPasses llvm_passes{options.processor};
  std::unique_ptr<llvm::Module> host;
  std::unique_ptr<llvm::Module> device;  // null if the file has no device side, and after link-sides

  HostView host_view;                  // from take-registrations
  std::vector<KernelRecord> kernels;   // from retarget; later passes fill them in
  Reach reach;                         // valid from find-functors to defer-kernels
  DeferredCode deferred;               // from defer-kernels
  std::optional<Tables> tables;        // from describe-variables
  std::optional<Variables> variables;  // likewise
  // These three are from insert-checks.
  Summaries summaries;
  std::vector<llvm::Function*> address_taken;
  std::vector<std::vector<llvm::CallInst*>> runtime_calls;  // for each function, those still to be inlined
};

struct Pass {
  enum class When : std::uint8_t { always, with_debug, without_debug };

  llvm::StringLiteral name;
  Side side;  // the module that it works on
  When when;  // the default pipeline has it
  // The pass that must have run earlier, because this one uses its results. Empty if there is none.
  llvm::StringLiteral needs;
  llvm::StringLiteral summary;
  void (*run)(Compilation&);
};

// In the order of the default pipeline.
llvm::ArrayRef<Pass> all_passes();

// The passes that make an object file of this compilation.
std::vector<const Pass*> default_pipeline(const Compilation& compilation);

// It is a usage error if a name is unknown or out of order, or a pass lacks its module or the pass that it needs.
std::vector<const Pass*> named_pipeline(const Compilation& compilation, llvm::ArrayRef<std::string> names);

// It is an internal error if the module is not well-formed IR.
void verify(const llvm::Module& module);

}  // namespace warpsan::compiler
