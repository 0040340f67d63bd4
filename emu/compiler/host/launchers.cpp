#include "emu/compiler/host/launchers.h"

#include <llvm/Analysis/CFG.h>

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

bool launches(llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const llvm::StringRef callee = callee_name(&instruction);
    return callee == "__cudaPushCallConfiguration" || callee.contains("cudaLaunchKernel");
  });
}

bool has_loop(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

}  // namespace

void keep_launchers_plain(llvm::Module& module) {
  for (llvm::Function* function : definitions_of(module)) {
    if (!launches(*function) || has_loop(*function) || function->hasOptSize()) continue;
    function->removeFnAttr(llvm::Attribute::AlwaysInline);
    function->addFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr(llvm::Attribute::OptimizeNone);
  }
}

}  // namespace warpsan::compiler
