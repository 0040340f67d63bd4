#include "emu/compiler/instrument/non_coherent_reads.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {
namespace {

// As in `(uintptr_t)pointer % 16`, from which no pointer can be made again.
bool only_tests_alignment(const llvm::PtrToIntInst& number) {
  namespace match = llvm::PatternMatch;
  constexpr std::uint64_t kLargestAlignment = 4096;
  return llvm::all_of(number.users(), [](const llvm::User* user) {
    const llvm::APInt* bound = nullptr;
    return (match::match(user, match::m_And(match::m_Value(), match::m_APInt(bound))) ||
            match::match(user, match::m_URem(match::m_Value(), match::m_APInt(bound)))) &&
           bound->ule(kLargestAlignment);
  });
}

bool only_reads(const llvm::Use& pointer) {
  llvm::User* user = pointer.getUser();
  if (const auto mark = Mark::from(user)) return !mark->has(Mark::kWrite);
  if (const auto* number = llvm::dyn_cast<llvm::PtrToIntInst>(user)) return only_tests_alignment(*number);
  return llvm::isa<llvm::ICmpInst>(user) || is_call_to(user, Builtin::require) ||
         (is_call_to(user, Builtin::async_copy) && pointer.getOperandNo() == 1);
}

bool is_only_read_through(llvm::Value& parameter) {
  llvm::SmallSetVector<llvm::Value*, 16> derived;
  derived.insert(&parameter);
  for (std::size_t i = 0; i < derived.size(); ++i) {
    for (const llvm::Use& use : derived[i]->uses()) {
      llvm::User* user = use.getUser();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode, llvm::SelectInst,
                    llvm::FreezeInst>(user) ||
          is_call_to(user, Builtin::non_coherent)) {
        derived.insert(user);
      } else if (!only_reads(use)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

void find_non_coherent_reads(llvm::Function& function) {
  const std::vector<llvm::CallInst*> requests = calls_to(function, Builtin::non_coherent);
  llvm::DenseMap<const llvm::Value*, emu::SiteForm> roots;
  for (const llvm::CallInst* request : requests) roots[request] = emu::SiteForm::non_coherent;
  for (llvm::LoadInst* load : instructions_of<llvm::LoadInst>(function)) {
    if (form_of(*load) == emu::SiteForm::restrict_parameter && is_only_read_through(*load))
      roots[load] = emu::SiteForm::restrict_parameter;
  }
  if (roots.empty()) return;

  for (llvm::CallInst* call : calls_to(function, Marker::access)) {
    const Mark mark = *Mark::from(call);
    if (mark.has(Mark::kWrite) || mark.has(Mark::kVolatile)) continue;
    llvm::SmallVector<const llvm::Value*> bases;
    llvm::getUnderlyingObjects(mark.address(), bases, nullptr, 0);
    if (!bases.empty() && llvm::all_of(bases, [&](const llvm::Value* base) { return roots.contains(base); }))
      set_form(*call, roots[bases.front()]);
  }
  for (llvm::CallInst* request : requests) replace(*request, request->getArgOperand(0));
}

}  // namespace warpsan::compiler
