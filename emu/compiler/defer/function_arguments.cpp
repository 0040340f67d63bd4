#include "emu/compiler/defer/function_arguments.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <vector>

namespace warpsan::compiler {
namespace {

// Clang stores each parameter in a local. Returns the loads of that, if it keeps its value and is only ever called.
std::vector<llvm::LoadInst*> loads_to_call(llvm::Argument& parameter) {
  const auto* store = parameter.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(parameter.user_back()) : nullptr;
  if (store == nullptr || !llvm::isa<llvm::AllocaInst>(store->getPointerOperand())) return {};
  const auto is_callee = [](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return call != nullptr && call->isCallee(&use);
  };
  std::vector<llvm::LoadInst*> loads;
  for (llvm::User* user : store->getOperand(llvm::StoreInst::getPointerOperandIndex())->users()) {
    if (user == store) continue;
    auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    if (load == nullptr || !llvm::all_of(load->uses(), is_callee)) return {};
    loads.push_back(load);
  }
  return loads;
}

// The parameter that the use is an argument for, if the callee does nothing with it but call it.
llvm::Argument* parameter_called_through(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  llvm::Function* helper = call != nullptr && call->isArgOperand(&use) ? call->getCalledFunction() : nullptr;
  if (helper == nullptr || helper->isDeclaration() || helper->isInterposable() || helper->isVarArg()) return nullptr;
  llvm::Argument* parameter = helper->getArg(use.getOperandNo());
  return loads_to_call(*parameter).empty() ? nullptr : parameter;
}

llvm::Function* specialised(llvm::Argument& parameter, llvm::Function& argument) {
  llvm::ValueToValueMapTy copies;
  llvm::Function* copy = llvm::CloneFunction(parameter.getParent(), copies);
  copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  for (llvm::LoadInst* load : loads_to_call(*copy->getArg(parameter.getArgNo()))) {
    load->replaceAllUsesWith(&argument);
    load->eraseFromParent();
  }
  return copy;
}

}  // namespace

void specialise_for_function_arguments(llvm::Module& module) {
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    std::map<llvm::Argument*, llvm::Function*> copies;
    for (llvm::Use* use : llvm::to_vector(llvm::make_pointer_range(function->uses()))) {
      llvm::Argument* parameter = parameter_called_through(*use);
      if (parameter == nullptr) continue;
      llvm::Function*& copy = copies[parameter];
      if (copy == nullptr) copy = specialised(*parameter, *function);
      auto* call = llvm::cast<llvm::CallBase>(use->getUser());
      call->setCalledFunction(copy);
      // The copy ignores the argument. A reference would have been promised not to be null.
      call->removeParamAttr(use->getOperandNo(), llvm::Attribute::NonNull);
      copy->removeParamAttr(use->getOperandNo(), llvm::Attribute::NonNull);
      use->set(llvm::Constant::getNullValue(function->getType()));
    }
  }
}

}  // namespace warpsan::compiler
