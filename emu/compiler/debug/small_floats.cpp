#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include "emu/compiler/debug/debug.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

// Null for any other type. gdb knows each format by the name of its base type.
llvm::DIType* as_number(const llvm::Metadata* node, llvm::DIBuilder& builder) {
  const auto* type = llvm::dyn_cast_or_null<llvm::DICompositeType>(node);
  if (type == nullptr || (type->getName() != "__half" && type->getName() != "__nv_bfloat16")) return nullptr;
  llvm::DIType* number =
      builder.createBasicType(type->getName() == "__half" ? "_Float16" : "__bf16", 16, llvm::dwarf::DW_ATE_float);
  return builder.createTypedef(number, type->getName(), type->getFile(), type->getLine(), nullptr);
}

}  // namespace

void describe_small_floats(llvm::Module& module) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  std::vector<llvm::MDNode*> users(finder.types().begin(), finder.types().end());
  for (const llvm::DIGlobalVariableExpression* each : finder.global_variables()) users.push_back(each->getVariable());
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
        users.push_back(record.getVariable());
    }
  }
  // A variable, a member, a pointer, a typedef and an array all have their type here.
  constexpr unsigned kTypeOperand = 3;
  llvm::DIBuilder builder(module);
  for (llvm::MDNode* user : users) {
    const auto* part = llvm::dyn_cast<llvm::DIDerivedType>(user);
    if (user->getNumOperands() <= kTypeOperand ||
        (part != nullptr && part->getTag() == llvm::dwarf::DW_TAG_inheritance))
      continue;
    if (llvm::DIType* number = as_number(user->getOperand(kTypeOperand), builder))
      user->replaceOperandWith(kTypeOperand, number);
  }
}

}  // namespace warpsan::compiler
