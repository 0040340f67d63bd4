#include "emu/compiler/ptx/builtin_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <map>

namespace warpsan::ptx {
namespace {

constexpr unsigned kAxes = 3;
using RegisterNames = std::map<llvm::Value*, std::string>;

llvm::Value* read_axis(llvm::IRBuilder<>& builder, const std::string& special_register, std::uint64_t axis) {
  const std::string name = "llvm.nvvm.read.ptx.sreg." + special_register + "." + "xyz"[axis];
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, builder.getInt32Ty()));
}

void replace_member_reads(llvm::Function& function, const RegisterNames& registers) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !load->getType()->isIntegerTy(32)) continue;
    llvm::APInt offset(64, 0);
    const auto found = registers.find(
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(function.getDataLayout(), offset, true));
    if (found == registers.end() || offset.urem(4) != 0 || offset.uge(4 * kAxes)) continue;
    llvm::IRBuilder<> builder(load);
    load->replaceAllUsesWith(read_axis(builder, found->second, offset.getZExtValue() / 4));
    load->eraseFromParent();
  }
}

// A function that copies the variable, or binds a reference to it, gets a local one.
void replace_with_locals(llvm::GlobalVariable& variable, const std::string& special_register) {
  variable.removeDeadConstantUsers();
  llvm::convertUsersOfConstantsToInstructions({&variable});
  std::map<llvm::Function*, llvm::Value*> locals;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(use.getUser());  // to the generic space, before any other use
    if (cast == nullptr) continue;
    llvm::Value*& local = locals[cast->getFunction()];
    if (local == nullptr) {
      llvm::IRBuilder<> builder(variable.getContext());
      builder.SetInsertPointPastAllocas(cast->getFunction());
      builder.SetCurrentDebugLocation({});
      local = builder.CreateAlloca(variable.getValueType());
      for (unsigned axis = 0; axis < kAxes; ++axis) {
        builder.CreateStore(read_axis(builder, special_register, axis),
                            builder.CreateConstGEP1_32(builder.getInt32Ty(), local, axis));
      }
    }
    cast->replaceAllUsesWith(local);
    cast->eraseFromParent();
  }
}

}  // namespace

void translate_builtin_variables(llvm::Module& module) {
  RegisterNames registers;
  for (const auto& [name, special_register] :
       {std::pair{"threadIdx", "tid"}, {"blockIdx", "ctaid"}, {"blockDim", "ntid"}, {"gridDim", "nctaid"}}) {
    if (llvm::GlobalVariable* variable = module.getNamedGlobal(name)) registers[variable] = special_register;
  }
  for (llvm::Function& function : module) replace_member_reads(function, registers);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    const auto found = registers.find(&variable);
    if (found == registers.end()) continue;
    replace_with_locals(variable, found->second);
    if (variable.use_empty()) variable.eraseFromParent();
  }
}

}  // namespace warpsan::ptx
