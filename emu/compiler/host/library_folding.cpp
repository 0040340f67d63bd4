#include "emu/compiler/host/library_folding.h"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

// In instructions.
constexpr unsigned kSmallFunction = 40;
constexpr unsigned kLargestWithOneCaller = 200;

class LibraryFolder {
 public:
  LibraryFolder(llvm::function_ref<bool(const llvm::Function&)> is_library,
                llvm::function_ref<void(llvm::Function&)> simplify)
      : is_library_(is_library), simplify_(simplify) {}

  // Callees first, so that each body is simplified once and copied small.
  void fold(llvm::Function& function) {
    if (!sizes_.try_emplace(&function, kNotInlined).second || function.isDeclaration() || !is_library_(function))
      return;
    for (llvm::CallBase* call : instructions_of<llvm::CallBase>(function)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr) continue;
      fold(*callee);
      const bool is_last_use = callee->hasOneUse() && callee->isDiscardableIfUnused();
      if (sizes_[callee] > (is_last_use ? kLargestWithOneCaller : kSmallFunction) ||
          callee->getFnAttribute("target-features") != function.getFnAttribute("target-features")) {
        continue;
      }
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*call, info, false, nullptr, false);
    }
    simplify_(function);
    if (!function.isInterposable() && llvm::isInlineViable(function).isSuccess())
      sizes_[&function] = function.getInstructionCount();
  }

 private:
  static constexpr unsigned kNotInlined = ~0U;

  llvm::function_ref<bool(const llvm::Function&)> is_library_;
  llvm::function_ref<void(llvm::Function&)> simplify_;
  llvm::DenseMap<const llvm::Function*, unsigned> sizes_;
};

}  // namespace

void fold_library_code(llvm::Module& module, llvm::function_ref<bool(const llvm::Function&)> is_library,
                       llvm::function_ref<void(llvm::Function&)> simplify) {
  LibraryFolder folder(is_library, simplify);
  for (llvm::Function* function : definitions_of(module)) folder.fold(*function);
}

}  // namespace warpsan::compiler
