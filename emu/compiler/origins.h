// Follows undefined values from the loads and shuffles that make them to the places that use them.
//
// Each value that might be undefined gets a companion that holds its emu::Origin. Values that cannot be, such as
// indices computed from threadIdx, get none and cost nothing.
#pragma once

#include "emu/compiler/runtime_calls.h"

namespace warpsan::compiler {

class Origins {
 public:
  // `is_source` says whether an instruction that is not pure arithmetic may produce an undefined value.
  Origins(llvm::Function& function, RuntimeCalls& runtime, llvm::function_ref<bool(llvm::Instruction&)> is_source);

  // Visit instructions so that each comes after its operands, phis aside.
  // For arithmetic, phis and pure calls, returns true and gives the result its operands' origins.
  bool propagate(llvm::Instruction& instruction);
  void set(llvm::Value* value, llvm::Value* origin) { origins_[value] = origin; }
  // A constant 0 if the value is certainly defined.
  llvm::Value* of(llvm::Value* value);
  [[nodiscard]] bool may_be_undefined(const llvm::Value* value) const { return suspects_.contains(value); }

  // Reports at run time, just before `user`, if the origin is not 0.
  void use(llvm::Instruction& user, llvm::Value* origin);

  // Call after the last instruction.
  void complete_phis();

 private:
  RuntimeCalls& runtime_;
  llvm::DenseSet<const llvm::Value*> suspects_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> origins_;
  std::vector<llvm::PHINode*> phis_;
};

// After the checks have been inlined. A check's fast path yields the origin 0, so a merge with its result need be made
// only on its slow path.
void sink_origin_merges(llvm::Function& function);

// Structs and vectors are not followed: they are often defined only in part.
inline bool can_have_origin(const llvm::Type* type) { return type->isIntOrPtrTy() || type->isFloatingPointTy(); }

}  // namespace warpsan::compiler
