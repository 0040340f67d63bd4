#include "emu/compiler/elide/met_requirements.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"

namespace warpsan::compiler {
namespace {

// A struct that is passed by value. A GPU may keep one where global loads can reach it, as it does a
// __grid_constant__ one.
bool is_copy_of_a_parameter(const llvm::Value& base, const llvm::Value* parameters) {
  return llvm::isa<llvm::AllocaInst>(base) && llvm::any_of(base.users(), [&](const llvm::User* user) {
           const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user);
           return copy != nullptr && llvm::getUnderlyingObject(copy->getRawSource()) == parameters;
         });
}

// Generic if it is not known. `parameters` is a kernel's parameter buffer, or null.
Window window_of(const llvm::Value& base, const llvm::Value* parameters) {
  if (llvm::isa<llvm::GlobalVariable>(base))
    return base.getType()->getPointerAddressSpace() == kSharedAddressSpace ? Window::shared : Window::global;
  // The host has no addresses of shared or local memory to pass.
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&base);
  const bool from_host = load != nullptr && llvm::getUnderlyingObject(load->getPointerOperand()) == parameters;
  return from_host || &base == parameters || is_copy_of_a_parameter(base, parameters) ? Window::global
                                                                                      : Window::generic;
}

}  // namespace

void drop_met_requirements(llvm::Function& function, bool is_kernel) {
  const llvm::Value* parameters = is_kernel ? function.getArg(0) : nullptr;
  for (llvm::CallInst* call : calls_to(function, Builtin::require)) {
    const auto* alignment = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(1));
    const auto* window = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(2));
    if (alignment == nullptr || !alignment->isOne() || window == nullptr) continue;
    llvm::SmallVector<const llvm::Value*> bases;
    llvm::getUnderlyingObjects(call->getArgOperand(0), bases, nullptr, 0);
    const auto is_inside = [&](const llvm::Value* base) {
      return window_of(*base, parameters) == static_cast<Window>(window->getZExtValue());
    };
    if (llvm::all_of(bases, is_inside)) call->eraseFromParent();
  }
}

}  // namespace warpsan::compiler
