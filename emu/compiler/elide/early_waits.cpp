#include "emu/compiler/elide/early_waits.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {
namespace {

bool may_be_global(const llvm::Value* address) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects);
  return !llvm::all_of(objects, [](const llvm::Value* object) {
    return llvm::isa<llvm::AllocaInst>(object) || is_literal(object) ||
           object->getType()->getPointerAddressSpace() == kSharedAddressSpace;
  });
}

bool may_access_global_memory(llvm::CallInst& call) {
  if (const std::optional<Mark> mark = Mark::from(&call)) return may_be_global(mark->address());
  if (!builtin_called_by(&call)) return calls_device_function(call);
  if (is_call_to(&call, Builtin::require) || is_call_to(&call, Builtin::sync_step)) return false;
  if (is_call_to(&call, Builtin::tensor_copy) || is_call_to(&call, Builtin::device_runtime)) return true;
  // printf reaches its strings through a local.
  return is_call_to(&call, Builtin::print) || llvm::any_of(call.args(), [](const llvm::Value* argument) {
           return argument->getType()->isPointerTy() && may_be_global(argument);
         });
}

}  // namespace

bool waits_before_global_accesses(llvm::Function& kernel) {
  const std::vector<llvm::CallInst*> waits = calls_to(kernel, Builtin::grid_dependency_wait);
  if (waits.empty()) return false;
  const llvm::DominatorTree dominators(kernel);
  return llvm::all_of(instructions_of<llvm::CallInst>(kernel), [&](llvm::CallInst* call) {
    return !may_access_global_memory(*call) ||
           llvm::any_of(waits, [&](const llvm::CallInst* wait) { return dominators.dominates(wait, call); });
  });
}

}  // namespace warpsan::compiler
