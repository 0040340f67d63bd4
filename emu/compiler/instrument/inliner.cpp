#include "emu/compiler/instrument/inliner.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "emu/compiler/instrument/accumulators.h"
#include "emu/compiler/instrument/mark_accesses.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

// Sizes are in instructions. A large callee is not inlined into a caller that is already very large.
constexpr unsigned kLargeCallee = 400;
constexpr unsigned kLargeCaller = 40000;
// Copies of copies grow exponentially with the depth of the calls. So copies of huge functions into other device
// functions may add only so many instructions to a whole file. Copies into kernels are not copied again, and are free.
constexpr unsigned kHugeCallee = 2000;
constexpr unsigned kMostHugeCopies = 40000;

constexpr llvm::StringLiteral kRecursiveAttribute = "warpsan-recursive";

// The code generator would copy an argument that is passed by value, where no check could know the copy's bounds or
// which of its bytes are defined. So the caller makes the copy, and passes its address.
void copy_arguments_in_callers(llvm::Module& module) {
  for (llvm::Function* function : definitions_of(module)) {
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(*function)) {
      for (llvm::Use& argument : call->args()) {
        const unsigned index = argument.getOperandNo();
        if (!call->isByValArgument(index)) continue;
        llvm::Type* type = call->getParamByValType(index);
        const llvm::Align alignment = call->getParamAlign(index).valueOrOne();
        auto* copy = new llvm::AllocaInst(type, 0, nullptr, alignment, "", function->getEntryBlock().begin());
        Builder(call).CreateMemCpy(copy, alignment, argument, llvm::Align(1), stored_size(module, type));
        argument.set(copy);
        call->removeParamAttr(index, llvm::Attribute::ByVal);
      }
    }
  }
  for (llvm::Function& function : module) {
    for (llvm::Argument& parameter : function.args()) parameter.removeAttr(llvm::Attribute::ByVal);
  }
}

class Inliner {
 public:
  Inliner(llvm::ArrayRef<llvm::Function*> kernels, const Options& options, LlvmPasses& passes)
      : kernels_(kernels.begin(), kernels.end()), options_(options), passes_(passes) {}

  // Callees first, so that each body is simplified once and copied small.
  void flatten(llvm::Function& function) {
    if (const auto [known, added] = states_.try_emplace(&function); !added) {
      if (known->second.size == 0) function.addFnAttr(kRecursiveAttribute);
      return;
    }
    // Simplifying may turn a call through a pointer into a direct one.
    for (bool first = true; inline_calls(function) || first; first = false) simplify(function);
    states_[&function].size = function.getInstructionCount();
  }

  void simplify(llvm::Function& function) {
    drop_needless_marks(function);
    do {
      if (!options_.debug) drop_value_records(function);
      passes_.simplify(function);
    } while (drop_needless_marks(function));
    if (!options_.debug) drop_value_records(function);
  }

 private:
  struct State {
    unsigned size = 0;  // 0 until the function is flat
  };

  bool inline_calls(llvm::Function& function) {
    bool changed = false;
    unsigned size = function.getInstructionCount();
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration() || callee->isInterposable() || callee->isVarArg()) continue;
      flatten(*callee);
      const State state = states_[callee];
      if (is_recursive(*callee) || (state.size > kLargeCallee && size > kLargeCaller)) continue;
      // Inlining the last use of a function copies nothing.
      const bool only_moves = callee->hasOneUse() && callee->isDiscardableIfUnused();
      if (state.size > kHugeCallee && !only_moves && !kernels_.contains(&function)) {
        if (huge_copies_ + state.size > kMostHugeCopies) continue;
        huge_copies_ += state.size;
      }
      llvm::InlineFunctionInfo info;
      if (llvm::InlineFunction(*call, info).isSuccess()) {
        size += state.size;
        changed = true;
      }
    }
    return changed;
  }

  llvm::SmallPtrSet<llvm::Function*, 16> kernels_;
  const Options& options_;
  LlvmPasses& passes_;
  llvm::DenseMap<llvm::Function*, State> states_;
  unsigned huge_copies_ = 0;
};

}  // namespace

void inline_device_functions(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels, const Options& options,
                             LlvmPasses& passes) {
  Inliner inliner(kernels, options, passes);
  for (llvm::Function* function : definitions_of(module)) inliner.flatten(*function);
  passes.remove_unused(module);
  for (llvm::Function* function : definitions_of(module)) {
    if (guard_accumulators(*function)) inliner.simplify(*function);
  }
  copy_arguments_in_callers(module);
}

bool is_recursive(const llvm::Function& function) { return function.hasFnAttribute(kRecursiveAttribute); }

}  // namespace warpsan::compiler
