// The values of the vectorised function, and arithmetic on them.
//
// A uniform value stays what it was. A varying one becomes a vector of 32 for each of its leaves (bit_string.h), so a
// float4 is four vectors. A varying pointer is a vector of integers.
#pragma once

#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/vectorise/divergence.h"

namespace warpsan::compiler {

// Thrown for an instruction that no rule covers. The kernel then has only its thread form.
struct CannotVectorise {};

using Leaves = llvm::SmallVector<llvm::Value*, 2>;

class WideValues {
 public:
  // `builder` is in the new function.
  WideValues(Builder& builder, const Divergence& divergence, const llvm::DataLayout& layout)
      : builder_(builder), divergence_(divergence), layout_(layout) {}

  // These take values of the old function.
  [[nodiscard]] bool is_varying(const llvm::Value* value) const { return divergence_.is_varying(value); }
  [[nodiscard]] bool depends_on_data(const llvm::Value* value) const { return divergence_.depends_on_data(value); }
  [[nodiscard]] llvm::Value* uniform(llvm::Value* value) const;
  // A uniform value is given to every lane.
  Leaves leaves(llvm::Value* value);
  // For a scalar.
  llvm::Value* wide(llvm::Value* value);
  void set_uniform(const llvm::Value* value, llvm::Value* with) { uniform_[value] = with; }
  void set(const llvm::Value* value, Leaves with) { varying_[value] = std::move(with); }

  // For a scalar type.
  static llvm::Type* wide_type(llvm::Type* type);
  llvm::Value* splat(llvm::Value* scalar);
  llvm::Value* lane_ids(llvm::Type* integer);
  // Between an emu::LaneMask and a vector of booleans.
  llvm::Value* as_booleans(llvm::Value* mask);
  llvm::Value* lanes_where(llvm::Value* booleans, llvm::Value* among);

  // A pointer, as a uniform part and a varying number of bytes. Either may be null.
  struct Address {
    llvm::Value* base = nullptr;
    llvm::Value* offsets = nullptr;
  };
  Address address(llvm::Value* pointer);

  void copy_uniform(const llvm::Instruction& instruction);
  // Returns false if the instruction is no arithmetic that vectors can do.
  bool widen(llvm::Instruction& instruction);

 private:
  Leaves move_members(llvm::Instruction& instruction);
  Leaves reinterpret(llvm::Instruction& cast);
  llvm::Value* compute(llvm::Instruction& instruction, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands);
  llvm::Value* divide(llvm::BinaryOperator& division, llvm::Value* dividend, llvm::Value* divisor);
  llvm::Value* call_intrinsic(llvm::IntrinsicInst& call, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands);
  llvm::Value* saturate(llvm::Value* real, llvm::Type* integer, bool is_signed);

  Builder& builder_;
  const Divergence& divergence_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> uniform_;
  llvm::DenseMap<const llvm::Value*, Leaves> varying_;
};

}  // namespace warpsan::compiler
