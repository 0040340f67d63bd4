// Follows undefined values from the loads and shuffles that make them to the places that use them.
//
// As in MemorySanitizer, copying or computing with an undefined value is no fault, but branching on one, or using it as
// an address or in a builtin, is. Each value that might be undefined gets a companion that holds its emu::Origin.
// Values that cannot be, such as indices computed from threadIdx, get none and cost nothing.
#pragma once

#include "emu/compiler/instrument/runtime_calls.h"

namespace warpsan::compiler {

class Origins {
 public:
  // `may_produce_undefined` is asked about the instructions that are not pure arithmetic.
  Origins(llvm::Function& function, RuntimeCalls& runtime,
          llvm::function_ref<bool(llvm::Instruction&)> may_produce_undefined);

  // Visit instructions so that each comes after its operands, phis aside.
  // For arithmetic, phis and pure calls, returns true and gives the result its operands' origins.
  bool propagate(llvm::Instruction& instruction);
  void set(llvm::Value* value, llvm::Value* origin) { origins_[value] = origin; }
  // A constant 0 if the value is certainly defined.
  llvm::Value* of(llvm::Value* value);
  [[nodiscard]] bool may_be_undefined(const llvm::Value* value) const { return maybe_undefined_.contains(value); }

  // Reports at run time, just before `user`, if the origin is not 0.
  void use(llvm::Instruction& user, llvm::Value* origin);

  // Call after the last instruction.
  void complete_phis();

 private:
  RuntimeCalls& runtime_;
  llvm::DenseSet<const llvm::Value*> maybe_undefined_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> origins_;
  std::vector<llvm::PHINode*> phis_;
};

// Whether the origin is the constant 0.
bool is_defined_origin(const llvm::Value* origin);
// The origin of a value that is computed from two others: the greater, so that it is 0 only if both are.
llvm::Value* merge_origins(Builder& builder, llvm::Value* first, llvm::Value* second);

// Structs and vectors are not followed: they are often defined only in part.
inline bool can_have_origin(const llvm::Type* type) { return type->isIntOrPtrTy() || type->isFloatingPointTy(); }

}  // namespace warpsan::compiler
