#include "emu/compiler/host/locals.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/names.h"

namespace warpsan::compiler {
namespace {

// An array, or a struct such as std::array that is nothing else.
bool is_array_type(llvm::Type* type) {
  while (type->isStructTy() && type->getStructNumElements() == 1) type = type->getStructElementType(0);
  return type->isArrayTy();
}

bool may_copy(llvm::StringRef callee) {
  return callee.starts_with("cublas") || callee.starts_with("curand") ||
         (callee.starts_with("cu") && callee.contains("Memcpy"));
}

using FunctionSet = llvm::SmallPtrSet<const llvm::Value*, 16>;

// The calls of CUDA's that may copy, and the functions that are thin wrappers of them.
FunctionSet find_copiers(llvm::Module& module) {
  constexpr int kMostWrappers = 2;
  FunctionSet copiers;
  for (const llvm::Function& function : module) {
    if (may_copy(function.getName())) copiers.insert(&function);
  }
  for (int depth = 0; depth < kMostWrappers; ++depth) {
    for (const llvm::Value* copier : FunctionSet(copiers)) {
      for (const llvm::User* user : copier->users()) {
        if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) copiers.insert(call->getFunction());
      }
    }
  }
  return copiers;
}

void announce_local(llvm::AllocaInst& local, llvm::ArrayRef<llvm::IntrinsicInst*> markers) {
  const auto announce = [&](llvm::Instruction* before, bool begins) {
    Builder builder(before);
    const std::uint64_t element = local.getDataLayout().getTypeAllocSize(local.getAllocatedType());
    llvm::Value* count = builder.CreateZExtOrTrunc(local.getArraySize(), builder.getInt64Ty());
    llvm::Value* frame = builder.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress, builder.getPtrTy(), {});
    emit_call(builder, Entry::on_host_local,
              {frame, &local, builder.CreateMul(count, builder.getInt64(begins ? element : 0))});
  };
  // Variables whose lifetimes do not overlap may share their place in the frame.
  for (llvm::IntrinsicInst* marker : markers) {
    const bool begins = marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
    announce(begins ? marker->getNextNode() : marker, begins);
  }
  if (!markers.empty()) return;
  llvm::Instruction* next = &local;
  while (llvm::isa<llvm::AllocaInst>(next)) next = next->getNextNode();
  announce(next, true);
}

void announce_locals_of(llvm::Function& function, const FunctionSet& copiers) {
  llvm::SmallPtrSet<const llvm::Value*, 8> copied;
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<llvm::IntrinsicInst*, 2>> markers;
  for (llvm::CallBase* call : instructions_of<llvm::CallBase>(function)) {
    if (call->isLifetimeStartOrEnd()) {
      markers[llvm::getUnderlyingObject(call->getArgOperand(1))].push_back(llvm::cast<llvm::IntrinsicInst>(call));
    } else if (copiers.contains(call->getCalledOperand())) {
      for (const llvm::Value* argument : call->args()) copied.insert(llvm::getUnderlyingObject(argument));
    }
  }
  for (llvm::AllocaInst* local : instructions_of<llvm::AllocaInst>(function)) {
    const bool is_array = local->isArrayAllocation() || is_array_type(local->getAllocatedType());
    if (copied.contains(local) || (is_array && llvm::PointerMayBeCaptured(local, false, true)))
      announce_local(*local, markers.lookup(local));
  }
}

}  // namespace

void announce_host_locals(llvm::Module& module) {
  const FunctionSet copiers = find_copiers(module);
  for (llvm::Function* function : definitions_of(module)) {
    // A launch's stub has an array of its arguments' addresses, which is never copied.
    if (!function->isPresplitCoroutine() && !is_launch_stub(function->getName()))
      announce_locals_of(*function, copiers);
  }
}

}  // namespace warpsan::compiler
