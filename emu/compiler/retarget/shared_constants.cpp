#include "emu/compiler/retarget/shared_constants.h"

#include <llvm/IR/ReplaceConstant.h>

#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

bool holds_shared_address(const llvm::Constant& constant) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant))
    return global->getAddressSpace() == kSharedAddressSpace;
  return llvm::any_of(constant.operands(), [](const llvm::Use& part) {
    return llvm::isa<llvm::Constant>(part) && holds_shared_address(*llvm::cast<llvm::Constant>(part));
  });
}

// A field at a time, so that each address stays a pointer whose variable is known.
void store_fields(Builder& builder, llvm::Constant& value, llvm::Value* address) {
  if (!llvm::isa<llvm::ConstantAggregate>(value) || !holds_shared_address(value)) {
    builder.CreateAlignedStore(&value, address, llvm::Align(1));
    return;
  }
  for (unsigned i = 0; i < value.getNumOperands(); ++i)
    store_fields(builder, *value.getAggregateElement(i), builder.CreateConstGEP2_32(value.getType(), address, 0, i));
}

llvm::Value* local_copy_of(llvm::GlobalVariable& constant, llvm::Function& function) {
  Builder builder(&function.getEntryBlock().front());
  builder.SetCurrentDebugLocation({});
  llvm::AllocaInst* copy = builder.CreateAlloca(constant.getValueType());
  copy->setAlignment(std::max(copy->getAlign(), constant.getAlign().valueOrOne()));
  builder.SetInsertPointPastAllocas(&function);
  builder.SetCurrentDebugLocation({});
  store_fields(builder, *constant.getInitializer(), copy);
  return builder.CreateAddrSpaceCast(copy, constant.getType());
}

}  // namespace

void expand_shared_constants(llvm::Module& module) {
  for (llvm::GlobalVariable& constant : llvm::make_early_inc_range(module.globals())) {
    if (!is_literal(&constant) || !holds_shared_address(*constant.getInitializer())) continue;
    constant.removeDeadConstantUsers();
    llvm::convertUsersOfConstantsToInstructions({&constant});
    llvm::DenseMap<llvm::Function*, llvm::Value*> copies;
    for (llvm::Use& use : llvm::make_early_inc_range(constant.uses())) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (user == nullptr) continue;  // describe-variables will refuse it
      llvm::Value*& copy = copies[user->getFunction()];
      if (copy == nullptr) copy = local_copy_of(constant, *user->getFunction());
      use.set(copy);
    }
    if (constant.use_empty()) constant.eraseFromParent();
  }
}

}  // namespace warpsan::compiler
