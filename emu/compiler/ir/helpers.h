// Small helpers that all the passes use.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <vector>

#include "emu/support/assertion.h"

namespace warpsan::compiler {

using Builder = llvm::IRBuilder<>;

// A snapshot, so that the caller may change the function as it goes.
template <class Kind = llvm::Instruction>
std::vector<Kind*> instructions_of(llvm::Function& function) {
  std::vector<Kind*> result;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* wanted = llvm::dyn_cast<Kind>(&instruction)) result.push_back(wanted);
  }
  return result;
}

inline std::vector<llvm::Function*> definitions_of(llvm::Module& module) {
  std::vector<llvm::Function*> result;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) result.push_back(&function);
  }
  return result;
}

// Empty unless `value` is a direct call.
inline llvm::StringRef callee_name(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
  const auto* callee = call != nullptr ? llvm::dyn_cast<llvm::Function>(call->getCalledOperand()) : nullptr;
  return callee != nullptr ? callee->getName() : "";
}

inline void replace(llvm::Instruction& old, llvm::Value* with) {
  if (!old.use_empty()) old.replaceAllUsesWith(with);
  old.eraseFromParent();
}

inline std::uint64_t stored_size(const llvm::Module& module, llvm::Type* type) {
  return module.getDataLayout().getTypeStoreSize(type).getFixedValue();
}

// The value's bits as an i64. Null if they do not fit, or it is an aggregate.
inline llvm::Value* bits_of(Builder& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (type->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  const std::uint64_t bits = type->getPrimitiveSizeInBits().getFixedValue();
  if (bits == 0 || bits > 64) return nullptr;
  return builder.CreateZExt(builder.CreateBitCast(value, builder.getIntNTy(bits)), builder.getInt64Ty());
}

// For a callee that is known to be defined and inlinable.
inline void inline_call(llvm::CallInst& call) {
  llvm::InlineFunctionInfo info;
  const bool inlined = llvm::InlineFunction(call, info).isSuccess();
  WARPSAN_CHECK(inlined);
}

// None unless the argument is a constant.
template <class Enum>
std::optional<Enum> constant_argument(const llvm::CallInst& call, unsigned index) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  return constant != nullptr ? std::optional(static_cast<Enum>(constant->getZExtValue())) : std::nullopt;
}

}  // namespace warpsan::compiler
