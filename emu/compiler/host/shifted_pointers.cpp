#include "emu/compiler/host/shifted_pointers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/names.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {
namespace {

// A pointer that goes no further than this from its object still leads back to it.
constexpr std::int64_t kHarmlessShiftBytes = 256;

// As opposed to being dereferenced on the spot.
bool is_kept(const llvm::Value& pointer) {
  return llvm::any_of(pointer.uses(), [](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (llvm::isa<llvm::GetElementPtrInst>(user)) return is_kept(*user);
    return !llvm::isa<llvm::LoadInst, llvm::ICmpInst, llvm::MemIntrinsic>(user) &&
           !(llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
  });
}

bool is_kernel_argument(const llvm::Value* pointer) {
  return llvm::any_of(pointer->users(), [](const llvm::User* user) { return is_launch_stub(callee_name(user)); });
}

// Directly, or by way of a variable.
bool goes_to_a_kernel(const llvm::Value& pointer) {
  return is_kernel_argument(&pointer) || llvm::any_of(pointer.users(), [&](const llvm::User* user) {
           const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
           return store != nullptr && llvm::isa<llvm::AllocaInst>(store->getPointerOperand()) &&
                  llvm::any_of(store->getPointerOperand()->users(), is_kernel_argument);
         });
}

// The pointer that the instruction may have shifted, or null. Host code adds to pointers all the time, so an addition
// counts only if its result is a kernel's argument.
llvm::Value* shifted_by(llvm::Instruction& instruction) {
  namespace form = llvm::PatternMatch;
  llvm::Value* base = nullptr;
  if (match(&instruction, form::m_IntToPtr(form::m_Sub(form::m_PtrToInt(form::m_Value(base)), form::m_Value()))))
    return base;
  auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  if (element == nullptr || element->getNumIndices() != 1) return nullptr;
  base = element->getPointerOperand();
  if (llvm::APInt offset(64, 0); element->accumulateConstantOffset(element->getDataLayout(), offset))
    return offset.slt(-kHarmlessShiftBytes) ? base : nullptr;
  const bool subtracts = match(element->getOperand(1), form::m_SExtOrSelf(form::m_Neg(form::m_Value())));
  return subtracts || goes_to_a_kernel(*element) ? base : nullptr;
}

}  // namespace

void announce_shifts(llvm::Module& module, const Options& options) {
  Tables tables(module, options);
  for (llvm::Function* function : definitions_of(module)) {
    if (function->getSubprogram() == nullptr || tables.is_library(function->getSubprogram()->getFile())) continue;
    for (llvm::Instruction* instruction : instructions_of(*function)) {
      llvm::Value* base = shifted_by(*instruction);
      if (base == nullptr || !is_kept(*instruction) || llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(base)))
        continue;
      Builder builder(instruction->getNextNode());
      emit_call(builder, Entry::on_host_shift, {base, instruction});
    }
  }
}

}  // namespace warpsan::compiler
