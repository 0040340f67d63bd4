#include "emu/compiler/defer/lean_debug_info.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/names.h"

namespace warpsan::compiler {
namespace {

// LLVM's stripNonLineTableDebugInfo() would also drop the variables. So the nodes that code refers to are cut loose
// from the rest in place, and the bitcode writer leaves out what is no longer reachable.
class DebugInfoPruner {
 public:
  explicit DebugInfoPruner(llvm::LLVMContext& context)
      : context_(context),
        any_type_(llvm::DIBasicType::get(context, llvm::dwarf::DW_TAG_unspecified_type, "")),
        any_signature_(
            llvm::DISubroutineType::get(context, llvm::DINode::FlagZero, 0, llvm::MDNode::get(context, {}))) {}

  void prune(llvm::Function& function) {
    llvm::DISubprogram* source = function.getSubprogram();
    if (source == nullptr || function.isDeclaration()) return function.setSubprogram(nullptr);
    for (const auto& [index, operand] : llvm::enumerate(source->operands())) {
      if (operand == nullptr || llvm::isa<llvm::DIFile, llvm::DICompileUnit>(operand)) continue;
      const bool is_name = operand == source->getRawName();
      source->replaceOperandWith(
          index, is_name ? llvm::MDString::get(context_, without_template_arguments(source->getName())) : nullptr);
    }
    source->replaceType(any_signature_);

    drop_value_records(function);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        const llvm::DILocalVariable& local = *record.getVariable();
        record.setVariable(llvm::DILocalVariable::get(context_, local.getScope(), local.getName(), local.getFile(),
                                                      local.getLine(), any_type_, 0, llvm::DINode::FlagZero, 0, {}));
      }
    }
  }

  void prune(llvm::GlobalVariable& variable) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> expressions;
    variable.getDebugInfo(expressions);
    if (expressions.empty()) return;
    const llvm::DIGlobalVariable& source = *expressions.front()->getVariable();
    auto* lean = llvm::DIGlobalVariable::getDistinct(context_, nullptr, source.getName(), "", source.getFile(),
                                                     source.getLine(), any_type_, true, true, nullptr, nullptr, 0, {});
    variable.eraseMetadata(llvm::LLVMContext::MD_dbg);
    variable.addDebugInfo(llvm::DIGlobalVariableExpression::get(context_, lean, llvm::DIExpression::get(context_, {})));
  }

 private:
  llvm::LLVMContext& context_;
  llvm::DIType* any_type_;
  llvm::DISubroutineType* any_signature_;
};

}  // namespace

void make_debug_info_lean(llvm::Module& module) {
  DebugInfoPruner pruner(module.getContext());
  for (llvm::Function& function : module) pruner.prune(function);
  for (llvm::GlobalVariable& variable : module.globals()) pruner.prune(variable);
  for (llvm::DICompileUnit* unit : module.debug_compile_units()) {
    unit->replaceEnumTypes(nullptr);
    unit->replaceRetainedTypes(nullptr);
    unit->replaceGlobalVariables(nullptr);
    unit->replaceImportedEntities(nullptr);
  }
}

}  // namespace warpsan::compiler
