#include "emu/compiler/analysis/reach.h"

#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

// Sizes grow exponentially with the depth of calls, and nothing needs to tell larger ones apart.
constexpr std::uint64_t kLargestSize = std::uint64_t{1} << 32;

// Clang stores a constexpr pointer in its variable, and then calls the function directly.
bool is_never_read(const llvm::Use& stored) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(stored.getUser());
  const auto* local = store != nullptr ? llvm::dyn_cast<llvm::AllocaInst>(store->getPointerOperand()) : nullptr;
  return local != nullptr && llvm::all_of(local->users(), [&](const llvm::User* user) {
           return user == store || llvm::cast<llvm::Instruction>(user)->isLifetimeStartOrEnd();
         });
}

// Unoptimised code is mostly locals, their addresses, and calls that pass them on.
bool outlives_inlining(const llvm::Instruction& instruction) {
  if (const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction))
    return !llvm::isa<llvm::AllocaInst>(address->stripInBoundsConstantOffsets());
  if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return !element->hasAllConstantIndices();
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const llvm::Function* callee = call->getCalledFunction();
    return callee == nullptr || (callee->isDeclaration() && !call->isLifetimeStartOrEnd());
  }
  return !llvm::isa<llvm::AllocaInst, llvm::ReturnInst, llvm::CastInst>(instruction);
}

void note_constant(llvm::Constant& constant, bool in_literal, FunctionUses& uses) {
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&constant)) {
    const bool is_new = uses.variables.insert(variable);
    if (is_literal(variable)) {
      if (is_new) note_constant(*variable->getInitializer(), true, uses);
    } else if (in_literal || (variable->isDeclaration() && variable->getAddressSpace() != kSharedAddressSpace)) {
      uses.stands_alone = false;
    }
  } else if (llvm::isa<llvm::GlobalValue, llvm::BlockAddress>(constant)) {
    uses.stands_alone = false;
  } else {
    for (const llvm::Use& part : constant.operands())
      note_constant(*llvm::cast<llvm::Constant>(part), in_literal, uses);
  }
}

void note_instruction(llvm::Instruction& instruction, FunctionUses& uses) {
  uses.size += outlives_inlining(instruction) ? 1 : 0;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  for (const llvm::Use& operand : instruction.operands()) {
    auto* function = llvm::dyn_cast<llvm::Function>(operand);
    if (call == nullptr || !call->isCallee(&operand)) {
      auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (constant != nullptr && (function == nullptr || !is_never_read(operand)))
        note_constant(*constant, false, uses);
    } else if (function == nullptr) {
      uses.stands_alone &= call->isInlineAsm();
    } else if (function->isDeclaration()) {
      uses.stands_alone &= !function->getName().contains(kDeviceSuffix);
    } else {
      uses.stands_alone &= !function->isInterposable();
      uses.callees.push_back(function);
    }
  }
}

}  // namespace

const FunctionUses& Reach::uses_of(llvm::Function& function) {
  if (const FunctionUses* known = uses_.lookup(&function)) return *known;
  if (llvm::Error error = function.materialize()) fail(exit_status::kInternal, llvm::toString(std::move(error)));
  FunctionUses& uses = storage_.emplace_back();
  for (llvm::Instruction& instruction : llvm::instructions(function)) note_instruction(instruction, uses);
  uses_[&function] = &uses;
  return uses;
}

llvm::SetVector<llvm::Function*> Reach::functions_of(llvm::Function& kernel) {
  llvm::SetVector<llvm::Function*> functions;
  functions.insert(&kernel);
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const std::vector<llvm::Function*>& callees = uses_of(*functions[i]).callees;
    functions.insert(callees.begin(), callees.end());
  }
  return functions;
}

std::uint64_t Reach::inlined_size(llvm::Function& function) {
  // A recursive call finds the 0 that this leaves.
  if (const auto [known, added] = inlined_sizes_.try_emplace(&function, 0); !added) return known->second;
  const FunctionUses& uses = uses_of(function);
  std::uint64_t size = uses.size;
  for (llvm::Function* callee : uses.callees) size = std::min(size + inlined_size(*callee), kLargestSize);
  return inlined_sizes_[&function] = size;
}

}  // namespace warpsan::compiler
