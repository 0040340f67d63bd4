#include "emu/compiler/records/variables.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/ReplaceConstant.h>

#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/names.h"

namespace warpsan::compiler {

using llvm::GlobalVariable;

namespace {

// So that a pointer just past a variable is not a pointer to its neighbour.
constexpr unsigned kPaddingBytes = 16;

VariableRecord describe(GlobalVariable& variable, Tables& tables) {
  VariableRecord record;
  record.type = variable.getValueType();
  record.alignment = variable.getAlign().valueOrOne().value();
  llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> debug;
  variable.getDebugInfo(debug);
  if (!debug.empty()) {
    const llvm::DIGlobalVariable* declaration = debug.front()->getVariable();
    record.name = declaration->getName();
    record.declared = tables.frame("", declaration->getFile(), declaration->getLine());
  } else {
    const std::string name = plain_name(variable.getName());
    record.name = name.substr(name.rfind(':') + 1);
  }
  // Clang refuses a shared variable that has a constructor, which nvcc accepts. A fix-it has wrapped it in a union.
  if (llvm::StringRef name = record.name; name.consume_back("__unconstructed")) {
    record.name = name.str();
    record.type = record.type->getStructElementType(0);
  }
  return record;
}

GlobalVariable* move_to_ordinary_memory(GlobalVariable& variable, bool literal) {
  llvm::Type* type = variable.getValueType();
  llvm::Constant* initializer = nullptr;
  if (!variable.isDeclaration()) {
    const bool undefined = llvm::isa<llvm::UndefValue>(variable.getInitializer());
    auto* padding = llvm::ArrayType::get(llvm::Type::getInt8Ty(variable.getContext()), kPaddingBytes);
    initializer =
        llvm::ConstantStruct::getAnon({undefined ? llvm::Constant::getNullValue(type) : variable.getInitializer(),
                                       llvm::Constant::getNullValue(padding)});
    type = initializer->getType();
  }
  auto* moved = new GlobalVariable(*variable.getParent(), type, literal, variable.getLinkage(), initializer);
  moved->takeName(&variable);
  moved->setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(16)));
  moved->copyMetadata(&variable, 0);
  variable.replaceAllUsesWith(llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(moved, variable.getType()));
  variable.eraseFromParent();
  return moved;
}

}  // namespace

Variables::Variables(llvm::Module& module, Tables& tables, const HostView& host,
                     llvm::ArrayRef<llvm::Function*> kernels, const Options& options) {
  if (GlobalVariable* used = module.getNamedGlobal("llvm.compiler.used")) used->eraseFromParent();
  std::vector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.getName().starts_with("llvm.")) variables.push_back(&variable);
  }

  for (GlobalVariable* variable : variables) {
    const std::string symbol = variable->getName().rsplit(kDeviceSuffix).first.str();
    VariableRecord record = describe(*variable, tables);
    record.literal = is_literal(variable);
    if (variable->getAddressSpace() == kSharedAddressSpace) {
      record.space = Space::shared;
      variable->removeDeadConstantUsers();
      llvm::convertUsersOfConstantsToInstructions({variable});
      record.outside_kernels = llvm::any_of(variable->users(), [&](const llvm::User* user) {
        const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
        if (instruction == nullptr)
          fail(exit_status::kDoesNotCompile, "the address of shared variable '" + record.name + "' is not a constant");
        return !llvm::is_contained(kernels, instruction->getFunction());
      });
    } else {
      const bool constant = record.literal || variable->getAddressSpace() == kConstantAddressSpace;
      record.space = constant ? Space::constant : Space::global;
      if (variable->hasAttribute(kUsedByDeferredKernels)) record.symbol = variable->getName();
      variable = move_to_ordinary_memory(*variable, record.literal);
      if (host.managed.contains(symbol)) {
        record.space = Space::managed;
        export_symbol(module, Side::device, symbol, variable);
      }
      if (variable->isDeclaration()) {
        if (!record.literal && !variable->use_empty() && !variable->hasExternalWeakLinkage())
          import_declared(*variable, tables);
        continue;
      }
      if (options.batch == 0 || record.literal) record.address = variable;
      if (host.variables.contains(symbol)) {
        record.host_symbol = host.managed.contains(symbol) ? variable : import_symbol(module, Side::host, symbol);
      }
    }
    GlobalVariable* table = tables.variable(record);
    records_.push_back(table);
    const bool is_per_device = !record.literal && (record.space == Space::global || record.space == Space::constant);
    const bool is_placeholder = record.space != Space::shared && record.address == nullptr;
    if (is_per_device || is_placeholder) imports_.push_back({variable, table, is_placeholder});
    known_[variable] = {table, module.getDataLayout().getTypeAllocSize(record.type), record.space == Space::shared,
                        record.literal};
  }
}

void Variables::import_declared(GlobalVariable& variable, Tables& tables) {
  llvm::Type* nothing = llvm::StructType::get(variable.getContext());
  GlobalVariable* table = tables.variable({.address = &variable, .type = nothing, .space = Space::global});
  records_.push_back(table);
  imports_.push_back({&variable, table, false});
}

void Variables::import_variables() {
  for (const auto& [variable, record, is_placeholder] : std::exchange(imports_, {})) {
    variable->removeDeadConstantUsers();
    llvm::convertUsersOfConstantsToInstructions({variable});
    llvm::DenseMap<llvm::Function*, llvm::LoadInst*> addresses;
    for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
      // The other users are records and initial values.
      auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (user == nullptr) continue;
      llvm::Function* function = user->getFunction();
      llvm::LoadInst*& address = addresses[function];
      if (address == nullptr) {
        Builder builder(function->getContext());
        builder.SetInsertPointPastAllocas(function);
        address = builder.CreateLoad(builder.getPtrTy(), builder.CreateConstGEP1_64(builder.getInt8Ty(), record,
                                                                                    offsetof(emu::Variable, address)));
        address->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(function->getContext(), {}));
      }
      use.set(address);
    }
    if (!is_placeholder) continue;
    known_.erase(variable);
    variable->eraseFromParent();
  }
}

const Variables::Info* Variables::find(const llvm::Value* value) const {
  const auto found = known_.find(value);
  return found == known_.end() ? nullptr : &found->second;
}

GlobalVariable* describe_local(llvm::AllocaInst& local, Tables& tables) {
  VariableRecord record;
  record.type = local.getAllocatedType();
  if (local.isArrayAllocation()) {
    record.type =
        llvm::ArrayType::get(record.type, llvm::cast<llvm::ConstantInt>(local.getArraySize())->getZExtValue());
  }
  if (const auto declarations = llvm::findDVRDeclares(&local); !declarations.empty()) {
    const llvm::DILocalVariable* declaration = declarations.front()->getVariable();
    record.name = declaration->getName();
    record.declared = tables.frame("", declaration->getFile(), declaration->getLine());
  }
  return tables.variable(record);
}

}  // namespace warpsan::compiler
